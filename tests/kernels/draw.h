/* Repeatable random numbers for tests. */
#ifndef TESTS_KERNELS_DRAW_H
#define TESTS_KERNELS_DRAW_H

#include <stdint.h>

static inline uint64_t draw_bits(uint64_t *seed) {
    *seed = *seed * UINT64_C(6364136223846793005) + UINT64_C(1442695040888963407);
    return *seed ^ *seed >> 29;
}

/* From `least` to `most`. */
static inline int draw(uint64_t *seed, int least, int most) {
    return least + (int)((draw_bits(seed) >> 20) % (uint64_t)(most - least + 1));
}

#endif
