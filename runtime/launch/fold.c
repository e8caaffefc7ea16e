#include "launch/fold.h"

#include "core/layout.h"

#include <stencilc/vector.h>

#include <float.h>
#include <math.h>
#include <string.h>

/* Loops keep several chains of additions going. Batches are padded, so that they need no ends. */
enum { CHAINS = 4, PADDING = CHAINS * 8 };

#define IN_CHAIN(number, ...)                                                                      \
    {                                                                                              \
        const int chain = (number), at = group + chain;                                            \
        __VA_ARGS__;                                                                               \
    }
#define EACH_VECTOR(count, ...)                                                                    \
    for (int group = 0; group < (count) / stc_width; group += CHAINS) {                            \
        IN_CHAIN(0, __VA_ARGS__)                                                                   \
        IN_CHAIN(1, __VA_ARGS__) IN_CHAIN(2, __VA_ARGS__) IN_CHAIN(3, __VA_ARGS__)                 \
    }

/* Adding and subtracting a large `splitter` rounds each value to a multiple of one power of two,
 * and such multiples add up exactly. This returns their sum, keeps what was rounded off, and sets
 * `size` to the sum of the magnitudes of that. With a splitter of 0 it only measures. */
// clang-format off
STC_VECTOR_FUNCTION(double, take_leading_bits,
                    (stc_batch *batch, int count, double splitter, double *size), 64, {
    typedef stc_doubles __attribute__((may_alias)) Values;
    Values *values = (Values *)batch;
    stc_doubles sums[CHAINS] = {{0}}, sizes[CHAINS] = {{0}};
    if (splitter == 0) {
        EACH_VECTOR(count, sizes[chain] += stc_vfabs(values[at]));
    } else {
        EACH_VECTOR(count, {
            stc_doubles leading = (values[at] + splitter) - splitter;
            values[at] -= leading;
            sums[chain] += leading;
            sizes[chain] += stc_vfabs(values[at]);
        });
    }
    stc_doubles all_sums = (sums[0] + sums[1]) + (sums[2] + sums[3]);
    stc_doubles all_sizes = (sizes[0] + sizes[1]) + (sizes[2] + sizes[3]);
    double sum = 0, total_size = 0;
    STC_EACH_LANE {
        sum += all_sums[stc_i];
        total_size += all_sizes[stc_i];
    }
    *size = total_size;
    return sum;
})
// clang-format on

/* A key is a signed integer that is ordered as its value is. These masks turn either into the
 * other: the first applies if the sign bit is set, and the second always. */
typedef struct Order {
    int64_t if_negative, always;
} Order;

#define KEY(order, bits) ((bits) ^ ((bits) >> 63 & (order).if_negative) ^ (order).always)

static void widen_bounds(stc_interval *bounds, int64_t least, int64_t most) {
    bounds->first = least < bounds->first ? least : bounds->first;
    bounds->last = most > bounds->last ? most : bounds->last;
}

// clang-format off
STC_VECTOR_FUNCTION(void, fold_integers,
                    (stc_fold *fold, const stc_batch *batch, int count, Order order), 64, {
    typedef stc_int64s __attribute__((may_alias)) Values;
    const Values *values = (const Values *)batch;
    if (fold->reduction == STC_SUM) {
        stc_uint64s totals = {0};
        EACH_VECTOR(count, totals += (stc_uint64s)values[at]);
        STC_EACH_LANE
            fold->total += totals[stc_i];
        return;
    }
    const stc_int64s first = KEY(order, values[0]);
    stc_int64s least[CHAINS] = {first, first, first, first};
    stc_int64s most[CHAINS] = {first, first, first, first};
    EACH_VECTOR(count, {
        stc_int64s key = KEY(order, values[at]);
        least[chain] = stc_vmin(least[chain], key);
        most[chain] = stc_vmax(most[chain], key);
    });
    stc_int64s all_least = stc_vmin(stc_vmin(least[0], least[1]), stc_vmin(least[2], least[3]));
    stc_int64s all_most = stc_vmax(stc_vmax(most[0], most[1]), stc_vmax(most[2], most[3]));
    STC_EACH_LANE
        widen_bounds(&fold->bounds, all_least[stc_i], all_most[stc_i]);
})
// clang-format on

static bool is_real(const stc_fold *fold) {
    return fold->type == STC_F32 || fold->type == STC_F64;
}

static Order order_of(const stc_fold *fold) {
    return (Order){is_real(fold) ? INT64_MAX : 0, fold->type == STC_U64 ? INT64_MIN : 0};
}

/* Its last bit is about 2^-50 of `size`, so no sum of the batch rounds. For a subnormal size it is
 * the last bit that there is, or else nothing would be taken. */
static double splitter_for(double size) {
    uint64_t bits;
    memcpy(&bits, &size, sizeof bits);
    bits = (bits >> 52 ? (bits >> 52) + 3 : 1) << 52 | UINT64_C(1) << 51;
    memcpy(&size, &bits, sizeof size);
    return size;
}

static void sum_reals(stc_exact *sum, stc_batch *batch, int count, int version) {
    static double (*const versions[])(stc_batch *, int, double, double *) =
        STC_VECTOR_VERSIONS(take_leading_bits);
    double size = INFINITY;
    if (versions[version])
        versions[version](batch, count, 0, &size);
    if (!(size < DBL_MAX / 64) || (size == 0 && !sum->has_terms)) {
        for (int i = 0; i < count; i++)
            stc_exact_add(sum, batch->reals[i]);
        return;
    }
    while (size != 0)
        stc_exact_add(sum, versions[version](batch, count, splitter_for(size), &size));
}

void stc_fold_start(stc_fold *fold, const stc_kernel *kernel) {
    *fold = (stc_fold){.reduction = kernel->reduction,
                       .type = kernel->result_type,
                       .bounds = {INT64_MAX, INT64_MIN}};
}

void stc_fold_batch(stc_fold *fold, stc_batch *batch, int count, int version) {
    static void (*const versions[])(stc_fold *, const stc_batch *, int, Order) =
        STC_VECTOR_VERSIONS(fold_integers);
    bool sums = fold->reduction == STC_SUM;
    int64_t negative_zero = INT64_MIN;
    int64_t neutral = !sums ? batch->integers[0] : is_real(fold) ? negative_zero : 0;
    while (count % PADDING)
        batch->integers[count++] = neutral;
    fold->has_points = true;
    Order order = order_of(fold);
    if (sums && is_real(fold)) {
        sum_reals(&fold->sum, batch, count, version);
    } else if (versions[version]) {
        versions[version](fold, batch, count, order);
    } else {
        for (int i = 0; i < count; i++) {
            int64_t key = KEY(order, batch->integers[i]);
            fold->total += (uint64_t)batch->integers[i];
            widen_bounds(&fold->bounds, key, key);
        }
    }
}

void stc_fold_merge(stc_fold *fold, const stc_fold *other) {
    fold->has_points |= other->has_points;
    fold->total += other->total;
    widen_bounds(&fold->bounds, other->bounds.first, other->bounds.last);
    if (fold->reduction == STC_SUM && is_real(fold))
        stc_exact_merge(&fold->sum, &other->sum);
}

static double real_result(stc_fold *fold) {
    if (!fold->has_points)
        return fold->reduction == STC_SUM       ? 0
               : fold->reduction == STC_MINIMUM ? INFINITY
                                                : -INFINITY;
    if (fold->reduction == STC_SUM)
        return stc_exact_round(&fold->sum, fold->type == STC_F32 ? FLT_MANT_DIG : DBL_MANT_DIG);
    /* NaNs lie beyond the infinities, at one end or the other. */
    Order order = order_of(fold);
    int64_t bits[] = {KEY(order, fold->bounds.first), KEY(order, fold->bounds.last)};
    double ends[2];
    memcpy(ends, bits, sizeof ends);
    return isnan(ends[0]) || isnan(ends[1]) ? NAN : ends[fold->reduction == STC_MAXIMUM];
}

static uint64_t integer_result(const stc_fold *fold) {
    if (fold->reduction == STC_SUM)
        return fold->total;
    bool wants_least = fold->reduction == STC_MINIMUM;
    if (fold->has_points)
        return (uint64_t)KEY(order_of(fold), wants_least ? fold->bounds.first : fold->bounds.last);
    bool is_signed = fold->type >= STC_I8 && fold->type <= STC_I64;
    uint64_t most =
        fold->type == STC_BOOL ? 1 : UINT64_MAX >> (64 - 8 * stc_type_size(fold->type) + is_signed);
    return wants_least ? most : is_signed ? ~most : 0;
}

void stc_fold_finish(stc_fold *fold, void *result) {
    switch (fold->type) {
    case STC_F64: *(double *)result = real_result(fold); break;
    case STC_F32: *(float *)result = (float)real_result(fold); break;
    case STC_I64:
    case STC_U64: *(uint64_t *)result = integer_result(fold); break;
    case STC_I32:
    case STC_U32: *(uint32_t *)result = (uint32_t)integer_result(fold); break;
    case STC_I16:
    case STC_U16: *(uint16_t *)result = (uint16_t)integer_result(fold); break;
    default: *(uint8_t *)result = (uint8_t)integer_result(fold);
    }
}
