/* Which version of a sweep or fold suits the running CPU. */
#ifndef LAUNCH_VERSION_H
#define LAUNCH_VERSION_H

/* Below STC_VERSION_COUNT. The CPU can run the lower ones too. */
static inline int stc_best_version(void) {
#ifdef __x86_64__
    __builtin_cpu_init();
    if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("fma"))
        return 0;
    return 1 + (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
                __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"));
#else
    return 0;
#endif
}

#endif
