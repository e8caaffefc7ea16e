#include "launch/exact.h"

#include <math.h>
#include <string.h>

enum { DIGIT_BITS = 32, LEAST_EXPONENT = -1074, MOST_UNCARRIED = 1 << 28 };
#define DIGIT_MASK INT64_C(0xffffffff)

/* Afterwards only the last digit can be negative. */
static void carry(stc_exact *sum) {
    for (int i = 0; i + 1 < STC_EXACT_DIGITS; i++) {
        int64_t digit = sum->digits[i] & DIGIT_MASK;
        sum->digits[i + 1] += (sum->digits[i] - digit) / (DIGIT_MASK + 1);
        sum->digits[i] = digit;
    }
    sum->uncarried = 0;
}

void stc_exact_add(stc_exact *sum, double term) {
    uint64_t bits;
    memcpy(&bits, &term, sizeof bits);
    sum->has_terms |= bits != UINT64_C(1) << 63;
    if (!isfinite(term)) {
        sum->special += term;
        return;
    }
    int exponent = (int)(bits >> 52 & 0x7ff), place = exponent ? exponent - 1 : 0;
    uint64_t mantissa = (bits & ((UINT64_C(1) << 52) - 1)) | (uint64_t)(exponent != 0) << 52;
    int64_t sign = bits >> 63 ? -1 : 1, *digits = &sum->digits[place / DIGIT_BITS];
    uint64_t upper = mantissa >> (DIGIT_BITS - place % DIGIT_BITS);
    digits[0] += sign * (int64_t)(mantissa << place % DIGIT_BITS & DIGIT_MASK);
    digits[1] += sign * (int64_t)(upper & DIGIT_MASK);
    digits[2] += sign * (int64_t)(upper >> DIGIT_BITS);
    if (++sum->uncarried == MOST_UNCARRIED)
        carry(sum);
}

void stc_exact_merge(stc_exact *sum, const stc_exact *other) {
    for (int i = 0; i < STC_EXACT_DIGITS; i++)
        sum->digits[i] += other->digits[i];
    sum->special += other->special;
    sum->has_terms |= other->has_terms;
    carry(sum);
}

static uint64_t bit_at(const stc_exact *sum, int place) {
    return (uint64_t)sum->digits[place / DIGIT_BITS] >> place % DIGIT_BITS & 1;
}

static bool has_bits_below(const stc_exact *sum, int place) {
    int64_t bits = sum->digits[place / DIGIT_BITS] & ((INT64_C(1) << place % DIGIT_BITS) - 1);
    for (int i = 0; i < place / DIGIT_BITS; i++)
        bits |= sum->digits[i];
    return bits;
}

double stc_exact_round(stc_exact *sum, int precision) {
    if (sum->special != 0)
        return isnan(sum->special) ? NAN : sum->special;
    carry(sum);
    int top = STC_EXACT_DIGITS - 1;
    bool is_negative = sum->digits[top] < 0;
    if (is_negative) {
        for (int i = 0; i <= top; i++)
            sum->digits[i] = -sum->digits[i];
        carry(sum);
    }
    while (top >= 0 && !sum->digits[top])
        top--;
    if (top < 0)
        return sum->has_terms ? 0.0 : -0.0;
    int highest = top * DIGIT_BITS + 63 - __builtin_clzll((uint64_t)sum->digits[top]);
    int lowest = highest < precision ? 0 : highest - precision + 1;
    uint64_t mantissa = 0;
    for (int place = highest; place >= lowest; place--)
        mantissa = mantissa << 1 | bit_at(sum, place);
    if (lowest && bit_at(sum, lowest - 1) && (mantissa & 1 || has_bits_below(sum, lowest - 1)))
        mantissa++;
    return ldexp(is_negative ? -(double)mantissa : (double)mantissa, lowest + LEAST_EXPONENT);
}
