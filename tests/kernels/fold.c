/* Reductions, in each version that this CPU can run. */
#include "launch/fold.h"
#include "../runtime/support.h"
#include "draw.h"
#include "launch/version.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The values are 64 bits wide, and are shared between two threads in batches of `size`. */
static void reduce(stc_reduction reduction, stc_type type, const void *values, int count, int size,
                   int version, void *result) {
    const stc_kernel kernel = {.reduction = reduction, .result_type = type};
    stc_fold folds[2];
    for (int i = 0; i < 2; i++)
        stc_fold_start(&folds[i], &kernel);
    for (int at = 0; at < count; at += size) {
        stc_batch batch;
        int taken = count - at < size ? count - at : size;
        memcpy(&batch, (const char *)values + 8 * at, 8 * (size_t)taken);
        stc_fold_batch(&folds[at / size % 2], &batch, taken, version);
    }
    stc_fold_merge(&folds[0], &folds[1]);
    stc_fold_finish(&folds[0], result);
}

static void expect(stc_reduction reduction, stc_type type, const void *values, int count,
                   const void *wanted, size_t bytes) {
    static const int sizes[] = {1, 37, STC_BATCH_SIZE};
    for (int version = 0; version <= stc_best_version(); version++)
        for (int i = 0; i < 3; i++) {
            union {
                double real;
                float narrow;
                uint64_t integer;
            } result;
            reduce(reduction, type, values, count, sizes[i], version, &result);
            assert_memory_equal(&result, wanted, bytes);
        }
}

#define EXPECT(reduction, code, type, wanted, wide, ...)                                           \
    expect(reduction, code, (wide[]){__VA_ARGS__}, sizeof((wide[]){__VA_ARGS__}) / 8,              \
           &(type){wanted}, sizeof(type))
#define EXPECT_SUM(wanted, ...) EXPECT(STC_SUM, STC_F64, double, wanted, double, __VA_ARGS__)

static void sums_are_rounded_once(void **state) {
    (void)state;
    EXPECT_SUM(1, 1e100, 1, -1e100);
    EXPECT_SUM(1, 1, 0x1p-53);
    EXPECT_SUM(1 + 0x1p-52, 1, 0x1p-53, 0x1p-1000);
    EXPECT_SUM(-1 - 0x1p-51, -1, -0x1p-52, -0x1p-53);
    EXPECT_SUM(0x3p-1074, 0x1p-1074, 0x1p-1073, 1, -1);
    EXPECT(STC_SUM, STC_F32, float, 1 + 0x1p-23F, double, 1, 0x1p-24, 0x1p-100);
    EXPECT(STC_SUM, STC_F32, float, INFINITY, double, FLT_MAX, FLT_MAX);
}

static void sums_keep_special_values(void **state) {
    (void)state;
    EXPECT_SUM(DBL_MAX, DBL_MAX, DBL_MAX, -DBL_MAX);
    EXPECT_SUM(-INFINITY, -DBL_MAX, -DBL_MAX);
    EXPECT_SUM(INFINITY, 1, INFINITY, -DBL_MAX);
    EXPECT_SUM(NAN, INFINITY, 2, -INFINITY);
    EXPECT_SUM(NAN, 1, -NAN);
    EXPECT_SUM(-0.0, -0.0, -0.0);
    EXPECT_SUM(0.0, -0.0, 0.0, -0.0);
    EXPECT_SUM(0.0, -0.0, 1, -1);
    expect(STC_SUM, STC_F64, NULL, 0, &(double){0}, sizeof(double));
}

static void terms_of_any_size_cancel(void **state) {
    (void)state;
    enum { HALF = 1500 };
    uint64_t seed = 2;
    for (int spread = 1; spread <= 1000; spread *= 10) {
        double values[2 * HALF + 1] = {[2 * HALF] = 0.1};
        for (int i = 0; i < HALF; i++) {
            double mantissa = (double)(draw_bits(&seed) >> 11) * 0x1p-53;
            values[i] = ldexp(mantissa, draw(&seed, -spread, spread));
            values[HALF + i * 7 % HALF] = -values[i];
        }
        expect(STC_SUM, STC_F64, values, 2 * HALF + 1, &(double){0.1}, sizeof(double));
    }
}

static void extremes_order_zeros_and_keep_nan(void **state) {
    (void)state;
    EXPECT(STC_MAXIMUM, STC_F64, double, -2, double, -3, -2, -INFINITY);
    EXPECT(STC_MAXIMUM, STC_F64, double, 0.0, double, -0.0, 0.0, -0.0);
    EXPECT(STC_MINIMUM, STC_F32, float, -0.0F, double, 0.0, -0.0, 1);
    EXPECT(STC_MAXIMUM, STC_F64, double, NAN, double, 1, -NAN, INFINITY);
    EXPECT(STC_MINIMUM, STC_F64, double, NAN, double, 1, NAN, -INFINITY);
    expect(STC_MAXIMUM, STC_F64, NULL, 0, &(double){-INFINITY}, sizeof(double));
}

static void integers_wrap_and_keep_their_sign(void **state) {
    (void)state;
    EXPECT(STC_SUM, STC_I64, int64_t, INT64_MIN + 1, int64_t, INT64_MAX, 5, -3);
    EXPECT(STC_MINIMUM, STC_I8, int8_t, -7, int64_t, 3, -7, 100);
    EXPECT(STC_MAXIMUM, STC_U64, uint64_t, UINT64_MAX, uint64_t, 1, UINT64_MAX, 2);
    expect(STC_MAXIMUM, STC_I16, NULL, 0, &(int16_t){INT16_MIN}, sizeof(int16_t));
    expect(STC_MINIMUM, STC_U32, NULL, 0, &(uint32_t){UINT32_MAX}, sizeof(uint32_t));
    expect(STC_MINIMUM, STC_BOOL, NULL, 0, &(bool){true}, sizeof(bool));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sums_are_rounded_once),
        cmocka_unit_test(sums_keep_special_values),
        cmocka_unit_test(terms_of_any_size_cancel),
        cmocka_unit_test(extremes_order_zeros_and_keep_nan),
        cmocka_unit_test(integers_wrap_and_keep_their_sign),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
