#include "support.h"

static void wrapping_describes_the_callers_memory(void **state) {
    stc_context *ctx = *state;
    int64_t data[24] = {[23] = 5};
    stc_array dense = stc_array_wrap(data, STC_I64, 3, (int64_t[]){4, 3, 2});
    assert_ok(stc_array_check(ctx, &dense, "A", STC_I64, 3, true));
    assert_memory_equal(dense.stride, ((int64_t[]){1, 4, 12}), 3 * sizeof(int64_t));
    assert_true(dense.data == data && !dense.owner && dense.lower[2] == 1 && dense.extent[3] == 1);
    stc_array reversed =
        stc_array_wrap_strided(data + 23, STC_I64, 2, (int64_t[]){2, 12}, (int64_t[]){-12, -1});
    assert_ok(stc_array_check(ctx, &reversed, "A", STC_I64, 2, true));
    assert_int_equal(element(&reversed, 0), 5);
    stc_array_release(&dense);
    stc_array_release(NULL);
    assert_int_equal(data[23], 5);
}

static void wrong_descriptors_are_refused_by_name(void **state) {
    stc_context *ctx = *state;
    double data[13];
    const stc_array good = stc_array_wrap(data, STC_F64, 2, (int64_t[]){4, 3});
    stc_array given, *adopted = NULL;
#define REFUSED(change, words)                                                                     \
    given = good;                                                                                  \
    change;                                                                                        \
    assert_fails(stc_array_adopt(ctx, &adopted, &given, "Kappa", STC_F64, 2, true),                \
                 STC_ERROR_ARGUMENT, words);                                                       \
    assert_fails(stc_array_check(ctx, &given, "Kappa", STC_F64, 2, true), STC_ERROR_ARGUMENT,      \
                 "`Kappa`")
    REFUSED(given.size = 0, "stc_array_wrap");
    REFUSED(given.type = STC_F32, "type Float32, but must have Float64");
    REFUSED(given.type = -1, "type unknown");
    REFUSED(given.rank = 99, "rank 99, but must have rank 2");
    REFUSED(given.flags = 64, "flags");
    REFUSED(given.flags = STC_READ_ONLY, "read-only");
    REFUSED(given.memory = 1, "host memory");
    REFUSED(given.device = 1, "host memory");
    REFUSED(given.extent[1] = -3, "4x-3, has a negative extent");
    REFUSED(given.lower[1] = 0, "lower bound");
    REFUSED(given.extent[1] = INT64_MAX, "too large");
    REFUSED(given.stride[0] = INT64_MIN, "too large");
    REFUSED(given.data = NULL, "NULL data");
    REFUSED(given.data = (char *)data + 4, "misaligned");
    REFUSED(given.stride[1] = 0, "twice");
    REFUSED(given.stride[1] = 3, "twice");
    REFUSED(given = stc_array_wrap(data, STC_F64, 2, NULL), "negative extent");
    REFUSED(given = stc_array_wrap(data, STC_F64, 8, (int64_t[]){1}), "rank 8");
    assert_fails(stc_array_check(ctx, NULL, "A", STC_F64, 2, false), STC_ERROR_ARGUMENT,
                 "`A` is NULL");
    assert_null(adopted);
}

static void unusual_descriptors_are_accepted(void **state) {
    stc_context *ctx = *state;
    _Alignas(16) double data[3];
    stc_array repeated = stc_array_wrap_strided(data, STC_F64, 1, (int64_t[]){9}, (int64_t[]){0});
    repeated.flags = STC_READ_ONLY;
    assert_ok(stc_array_check(ctx, &repeated, "A", STC_F64, 1, false));
    stc_array empty = stc_array_wrap(NULL, STC_F64, 2, (int64_t[]){0, 5});
    assert_ok(stc_array_check(ctx, &empty, "A", STC_F64, 2, true));
    stc_array pair = stc_array_wrap(data + 1, STC_COMPLEX_F64, 1, (int64_t[]){1});
    assert_ok(stc_array_check(ctx, &pair, "A", STC_COMPLEX_F64, 1, true));
}

static void a_result_outlives_its_context_and_can_come_back(void **state) {
    stc_context *ctx = *state, *other;
    assert_ok(stc_context_create(&other));
    stc_array *made = numbered_array(other, STC_INDICES(5000)), *adopted, first, second;
    stc_array *late = numbered_array(other, STC_INDICES(5000));
    stc_array_export(&first, made);
    stc_release(&made);
    stc_context_destroy(other);
    stc_release(&late);
    assert_ok(stc_array_adopt(ctx, &adopted, &first, "A", STC_I64, 1, true));
    assert_fails(stc_array_resize(ctx, adopted, 9), STC_ERROR_ARGUMENT, "belongs to the caller");
    stc_array_export(&second, adopted);
    stc_release(&adopted);
    stc_array_release(&first);
    stc_array_release(&first);
    assert_int_equal(element(&second, 4), 4);
    stc_array_release(&second);
    assert_fails(stc_array_check(ctx, &second, "A", STC_I64, 1, false), STC_ERROR_ARGUMENT, "size");
}

static void ranges_and_results_are_checked(void **state) {
    stc_context *ctx = *state;
    stc_box box = {2, {1, 1}, {3, 4}};
    assert_ok(stc_box_check(ctx, &box, 2));
    assert_fails(stc_box_check(ctx, &box, 3), STC_ERROR_ARGUMENT, "rank 2, but must have rank 3");
    assert_fails(stc_box_check(ctx, NULL, 3), STC_ERROR_ARGUMENT, "NULL");
    assert_ok(stc_result_check(ctx, &box, "total"));
    assert_fails(stc_result_check(ctx, NULL, "total"), STC_ERROR_ARGUMENT, "`total` is NULL");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(wrapping_describes_the_callers_memory),
        TEST(wrong_descriptors_are_refused_by_name),
        TEST(unusual_descriptors_are_accepted),
        TEST(a_result_outlives_its_context_and_can_come_back),
        TEST(ranges_and_results_are_checked),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
