/* A sum of doubles without rounding: a fixed-point number wide enough for all of them. So the order
 * of its terms cannot matter. It starts zeroed. */
#ifndef LAUNCH_EXACT_H
#define LAUNCH_EXACT_H

#include <stdbool.h>
#include <stdint.h>

enum { STC_EXACT_DIGITS = 70 };

typedef struct stc_exact {
    int64_t digits[STC_EXACT_DIGITS]; /* in base 2^32, from 2^-1074 up; carries are put off */
    int32_t uncarried;
    double special; /* the sum of the terms that are infinite or NaN */
    bool has_terms; /* other than -0.0 */
} stc_exact;

void stc_exact_add(stc_exact *sum, double term);
void stc_exact_merge(stc_exact *sum, const stc_exact *other);

/* The nearest number with so many bits of precision; -0.0 if there were no other terms. */
double stc_exact_round(stc_exact *sum, int precision);

#endif
