/* The instructions of AVX2 and AVX-512 that <stencilc/vector.h> has no operator for. Each is chosen
 * by the type of its vector. Vectors narrower than 512 bits need only AVX2. */
#ifndef STENCILC_VECTOR_X86_H
#define STENCILC_VECTOR_X86_H

#include <stencilc/kernel.h>

#include <immintrin.h>

#if defined(__AVX512F__) && defined(__AVX512DQ__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define STC_BUILD_BYTES 64
#else
#define STC_BUILD_BYTES 32
#endif

/* Vectors are moved as floats of the same width, whatever their elements are. */
#define STC_SHAPE(lanes, bytes) char(*)[lanes][bytes]
#define STC_FOR_SHAPE(vector, name)                                                                \
    _Generic((STC_SHAPE(stc_width, sizeof(vector)[0]))0, STC_SHAPE(8, 8)                           \
             : name##_8x8, STC_SHAPE(16, 4)                                                        \
             : name##_16x4, STC_SHAPE(4, 8)                                                        \
             : name##_4x8, STC_SHAPE(8, 4)                                                         \
             : name##_8x4, default                                                                 \
             : name##_4x4)
#define STC_AS_FLOATS(vector)                                                                      \
    (__typeof__(__builtin_choose_expr(sizeof(vector)[0] == 8, (stc_doubles){0},                    \
                                      (stc_floats){0})))(vector)

#define STC_LOAD_MASKED(mask, address)                                                             \
    (__typeof__(stc_loaded))STC_FOR_SHAPE(address, stc_load)(                                      \
        STC_AS_FLOATS(STC_MASK_FOR(stc_loaded, mask)), address)
#define STC_STORE_MASKED(mask, address, vector)                                                    \
    STC_FOR_SHAPE(vector, stc_store)                                                               \
    (STC_AS_FLOATS(STC_MASK_FOR(vector, mask)), address, STC_AS_FLOATS(vector))
#define STC_STREAM(address, vector)                                                                \
    STC_FOR_SHAPE(vector, stc_stream)(address, STC_AS_FLOATS(vector))
#define STC_ANY(mask) STC_FOR_SHAPE(mask, stc_any)(STC_AS_FLOATS(mask))
#define STC_FMA(a, b, c) (__typeof__(a))STC_FOR_SHAPE(a, stc_fma)(a, b, c)
#define STC_UNARY(name, a) (__typeof__(a))STC_FOR_SHAPE(a, stc_##name)(a)

#define STC_ROUNDING(target, name, shape, type, round, mode)                                       \
    target STC_INLINE type stc_##name##_##shape(type a) {                                          \
        return round(a, (mode) | _MM_FROUND_NO_EXC);                                               \
    }

#define STC_COMMON_INSTRUCTIONS(target, shape, type, prefix, suffix, round)                        \
    target STC_INLINE void stc_stream_##shape(void *address, type vector) {                        \
        prefix##_stream_##suffix(address, vector);                                                 \
    }                                                                                              \
    target STC_INLINE type stc_fma_##shape(type a, type b, type c) {                               \
        return prefix##_fmadd_##suffix(a, b, c);                                                   \
    }                                                                                              \
    target STC_INLINE type stc_sqrt_##shape(type a) {                                              \
        return prefix##_sqrt_##suffix(a);                                                          \
    }                                                                                              \
    STC_ROUNDING(target, floor, shape, type, prefix##_##round##_##suffix, _MM_FROUND_TO_NEG_INF)   \
    STC_ROUNDING(target, ceil, shape, type, prefix##_##round##_##suffix, _MM_FROUND_TO_POS_INF)    \
    STC_ROUNDING(target, trunc, shape, type, prefix##_##round##_##suffix, _MM_FROUND_TO_ZERO)      \
    STC_ROUNDING(target, rint, shape, type, prefix##_##round##_##suffix, _MM_FROUND_CUR_DIRECTION)

#define STC_AVX2_INSTRUCTIONS(shape, type, integers, prefix, suffix)                               \
    STC_COMMON_INSTRUCTIONS(STC_AVX2, shape, type, prefix, suffix, round)                          \
    STC_AVX2 STC_INLINE type stc_load_##shape(type mask, const void *address) {                    \
        return prefix##_maskload_##suffix(address, (integers)mask);                                \
    }                                                                                              \
    STC_AVX2 STC_INLINE void stc_store_##shape(type mask, void *address, type vector) {            \
        prefix##_maskstore_##suffix(address, (integers)mask, vector);                              \
    }                                                                                              \
    STC_AVX2 STC_INLINE bool stc_any_##shape(type mask) {                                          \
        return prefix##_movemask_##suffix(mask);                                                   \
    }

#define STC_AVX512_INSTRUCTIONS(shape, type, suffix, to_bits)                                      \
    STC_COMMON_INSTRUCTIONS(STC_AVX512, shape, type, _mm512, suffix, roundscale)                   \
    STC_AVX512 STC_INLINE type stc_load_##shape(type mask, const void *address) {                  \
        return _mm512_maskz_loadu_##suffix(to_bits((__m512i)mask), address);                       \
    }                                                                                              \
    STC_AVX512 STC_INLINE void stc_store_##shape(type mask, void *address, type vector) {          \
        _mm512_mask_storeu_##suffix(address, to_bits((__m512i)mask), vector);                      \
    }                                                                                              \
    STC_AVX512 STC_INLINE bool stc_any_##shape(type mask) {                                        \
        return to_bits((__m512i)mask);                                                             \
    }

STC_AVX2_INSTRUCTIONS(4x4, __m128, __m128i, _mm, ps)
STC_AVX2_INSTRUCTIONS(8x4, __m256, __m256i, _mm256, ps)
STC_AVX2_INSTRUCTIONS(4x8, __m256d, __m256i, _mm256, pd)
STC_AVX512_INSTRUCTIONS(16x4, __m512, ps, _mm512_movepi32_mask)
STC_AVX512_INSTRUCTIONS(8x8, __m512d, pd, _mm512_movepi64_mask)

#endif
