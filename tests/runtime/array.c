#define _DEFAULT_SOURCE /* for mincore */
#include "support.h"

#include <sys/mman.h>
#include <unistd.h>

static void assert_elements(const stc_array *array, stc_indices expected) {
    assert_int_equal(stc_box_count(stc_array_box(array)), expected.count);
    for (int64_t i = 0; i < expected.count; i++)
        assert_int_equal(element(array, i), expected.items[i]);
}

static void new_arrays_are_dense_aligned_and_zero(void **state) {
    stc_context *ctx = *state;
    for (int64_t rows = 0; rows < 400000; rows = 7 * rows + 1) {
        stc_array *array;
        assert_ok(stc_array_new(ctx, &array, STC_I64, STC_INDICES(5, rows)));
        assert_ok(stc_array_check(ctx, array, "A", STC_I64, 2, true));
        assert_int_equal((uintptr_t)array->data % 64, 0);
        assert_true(array->stride[0] == 1 && array->stride[1] == 5 && array->extent[2] == 1);
        int64_t bits = 0, *data = array->data;
        for (int64_t i = 0; i < 5 * rows; data[i++] = -1)
            bits |= data[i];
        assert_int_equal(bits, 0);
        stc_release(&array);
        assert_null(array);
    }
}

static void impossible_arrays_are_refused(void **state) {
    stc_context *ctx = *state;
    stc_array *array = NULL;
    assert_fails(stc_array_new(ctx, &array, STC_F64, STC_INDICES(3, -2)), STC_ERROR_ARGUMENT,
                 "negative size 3x-2");
    assert_fails(stc_array_new(ctx, &array, 99, STC_INDICES(3)), STC_ERROR_ARGUMENT, "type");
    assert_fails(stc_array_new(ctx, &array, STC_F64, STC_INDICES(1, 1, 1, 1, 1, 1, 1, 1)),
                 STC_ERROR_ARGUMENT, "at most 7");
    assert_fails(stc_array_new(ctx, &array, STC_F64, STC_INDICES(1LL << 32, 1LL << 32)),
                 STC_ERROR_MEMORY, "too large");
    assert_fails(stc_array_new(ctx, &array, STC_F64, STC_INDICES(1LL << 52)), STC_ERROR_MEMORY,
                 "needs 36028797018963968 bytes");
    assert_null(array);
}

static void equal_arrays_start_at_different_places_in_a_page(void **state) {
    stc_context *ctx = *state;
    for (int64_t length = 1 << 12; length <= 1 << 20; length <<= 8) {
        stc_array *arrays[16];
        for (int i = 0; i < 16; i++) {
            assert_ok(stc_array_new(ctx, &arrays[i], STC_F64, STC_INDICES(length)));
            for (int j = 0; j < i; j++)
                assert_int_not_equal((uintptr_t)arrays[i]->data % 4096,
                                     (uintptr_t)arrays[j]->data % 4096);
        }
        for (int i = 0; i < 16; i++)
            stc_release(&arrays[i]);
    }
}

static void a_huge_array_comes_untouched(void **state) {
    stc_context *ctx = *state;
    stc_array *array, *corner;
    if (stc_array_new(ctx, &array, STC_U8, STC_INDICES(1 << 16, (1 << 15) + 1)) == STC_ERROR_MEMORY)
        skip(); /* this machine will not reserve 2 GiB */
    size_t page = (size_t)sysconf(_SC_PAGESIZE);
    unsigned char *data = array->data, is_resident = 1;
    assert_int_equal(mincore(data - (uintptr_t)data % page, page, &is_resident), 0);
    assert_false(is_resident & 1);
    assert_ok(stc_array_view(ctx, &corner, array, STC_INDICES(1 << 16, (1 << 15) + 1),
                             STC_INDICES(1, 1), STC_INDICES(-1, 1)));
    data[(1LL << 31) + 65535] = 7;
    assert_int_equal(*(unsigned char *)corner->data, 7);
    stc_release(&array);
    stc_release(&corner);
}

static void views_select_and_outlive_their_parent(void **state) {
    stc_context *ctx = *state;
    stc_array *parent = numbered_array(ctx, STC_INDICES(4, 3, 2)), *view, *empty;
    assert_ok(stc_array_view(ctx, &view, parent, STC_INDICES(4, 2, 1, 1), STC_INDICES(-2, 1, 1, 1),
                             STC_INDICES(2, -1, 2, -1)));
    assert_ok(stc_array_view(ctx, &empty, parent, STC_INDICES(INT64_MIN, 1, 1),
                             STC_INDICES(INT64_MAX, 1, 1), STC_INDICES(0, 3, 2)));
    stc_release(&parent);
    assert_int_equal(view->rank, 2);
    assert_elements(view, STC_INDICES(7, 5, 19, 17));
    assert_elements(empty, STC_NO_INDICES);
    stc_release(&view);
    stc_release(&empty);
}

static void views_stay_inside_their_parent(void **state) {
    stc_context *ctx = *state;
    stc_array *parent = numbered_array(ctx, STC_INDICES(4, 3)), *view = NULL;
    const struct {
        int64_t first, step, count;
        stc_status status;
        const char *words;
    } cases[] = {
        {0, 1, 2, STC_ERROR_BOUNDS, "0:1 is out of bounds for dimension 2 of an array of size 4x3"},
        {4, 1, -1, STC_ERROR_BOUNDS, "index 4 is"},
        {2, 2, 2, STC_ERROR_BOUNDS, "index 2:2:4 is"},
        {2, -1, 3, STC_ERROR_BOUNDS, "index 2:-1:0 is"},
        {1, INT64_MIN, 3, STC_ERROR_BOUNDS, "out of bounds"},
        {1, 0, 2, STC_ERROR_ARGUMENT, "step of zero"},
        {1, 1, -2, STC_ERROR_ARGUMENT, "negative length"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(stc_array_view(ctx, &view, parent, STC_INDICES(1, cases[i].first),
                                    STC_INDICES(1, cases[i].step), STC_INDICES(4, cases[i].count)),
                     cases[i].status, cases[i].words);
    assert_fails(stc_array_view(ctx, &view, parent, STC_INDICES(1), STC_INDICES(1), STC_INDICES(1)),
                 STC_ERROR_ARGUMENT, "cannot take 1 subscripts");
    assert_null(view);
    stc_release(&parent);
}

static void reshaping_keeps_the_order_of_elements(void **state) {
    stc_context *ctx = *state;
    stc_array *parent = numbered_array(ctx, STC_INDICES(4, 3, 4)), *slabs, *view;
    assert_ok(stc_array_view(ctx, &slabs, parent, STC_INDICES(1, 1, 4), STC_INDICES(1, 1, -2),
                             STC_INDICES(4, 3, 2)));
    const stc_indices shapes[] = {STC_INDICES(12, 2), STC_INDICES(3, 4, 2),
                                  STC_INDICES(1, 2, 6, 1, 2, 1)};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) {
        assert_ok(stc_array_reshape(ctx, &view, slabs, shapes[i]));
        assert_memory_equal(view->extent, shapes[i].items, sizeof(int64_t) * shapes[i].count);
        for (int n = 0; n < 24; n++)
            assert_int_equal(element(view, n), element(slabs, n));
        stc_release(&view);
    }
    assert_ok(stc_array_reshape(ctx, &view, parent, STC_INDICES(48)));
    assert_int_equal(element(view, 47), 47);
    stc_release(&view);
    assert_fails(stc_array_reshape(ctx, &view, slabs, STC_INDICES(8, 3)), STC_ERROR_ARGUMENT,
                 "not evenly spaced");
    assert_fails(stc_array_reshape(ctx, &view, slabs, STC_INDICES(5, 5)), STC_ERROR_ARGUMENT,
                 "4x3x2 to 5x5: the numbers of elements differ");
    stc_release(&slabs);
    stc_release(&parent);
}

static void permuting_moves_axes(void **state) {
    stc_context *ctx = *state;
    stc_array *parent = numbered_array(ctx, STC_INDICES(2, 1, 3)), *view;
    assert_ok(stc_array_permute(ctx, &view, parent, STC_INDICES(3, 1, 2)));
    assert_elements(view, STC_INDICES(0, 2, 4, 1, 3, 5));
    stc_release(&view);
    const stc_indices wrong[] = {STC_INDICES(1, 1, 2), STC_INDICES(1, 2), STC_INDICES(0, 1, 2),
                                 STC_INDICES(1, 2, 3, 4)};
    for (size_t i = 0; i < sizeof wrong / sizeof *wrong; i++)
        assert_fails(stc_array_permute(ctx, &view, parent, wrong[i]), STC_ERROR_ARGUMENT,
                     "no permutation of 3");
    stc_release(&parent);
}

static void stretching_repeats_single_planes(void **state) {
    stc_context *ctx = *state;
    stc_array *row = numbered_array(ctx, STC_INDICES(1, 3)), *view;
    assert_ok(stc_array_stretch(ctx, &view, row, STC_INDICES(2, 3)));
    assert_elements(view, STC_INDICES(0, 0, 1, 1, 2, 2));
    stc_release(&view);
    assert_ok(stc_array_stretch(ctx, &view, row, STC_INDICES(1, 3)));
    assert_ptr_equal(view, row);
    stc_release(&view);
    assert_fails(stc_array_stretch(ctx, &view, row, STC_INDICES(2, 4)), STC_ERROR_ARGUMENT,
                 "size 1x3 to size 2x4");
    assert_fails(stc_array_stretch(ctx, &view, row, STC_INDICES(1)), STC_ERROR_ARGUMENT, "match");
    stc_release(&row);
}

static void views_follow_a_growing_vector(void **state) {
    stc_context *ctx = *state;
    stc_array *vector = numbered_array(ctx, STC_INDICES(4)), *view, *inner;
    assert_ok(stc_array_view(ctx, &view, vector, STC_INDICES(4), STC_INDICES(-1), STC_INDICES(3)));
    assert_ok(stc_array_view(ctx, &inner, view, STC_INDICES(2), STC_INDICES(1), STC_INDICES(2)));
    stc_release(&view);
    int moves = 0;
    for (int64_t length = 5; length <= 1 << 20; length++) {
        const struct stc_buffer *before = vector->owner;
        if (stc_array_resize(ctx, vector, length))
            fail();
        moves += vector->owner != before;
        ((int64_t *)vector->data)[length - 1] = length - 1;
    }
    assert_in_range(moves, 1, 20);
    assert_int_equal(element(vector, 77777), 77777);
    ((int64_t *)vector->data)[1] = -1;
    assert_elements(inner, STC_INDICES(2, -1));
    assert_fails(stc_array_resize(ctx, inner, 5), STC_ERROR_ARGUMENT, "a view");
    stc_release(&vector);
    stc_release(&inner);
}

static void a_vector_regrows_with_zeros(void **state) {
    stc_context *ctx = *state;
    stc_array *vector = numbered_array(ctx, STC_INDICES(4));
    assert_ok(stc_array_resize(ctx, vector, 2));
    assert_ok(stc_array_resize(ctx, vector, 6));
    assert_fails(stc_array_resize(ctx, vector, -1), STC_ERROR_ARGUMENT, "negative");
    assert_fails(stc_array_resize(ctx, vector, INT64_MAX), STC_ERROR_MEMORY, "too large");
    assert_elements(vector, STC_INDICES(0, 1, 0, 0, 0, 0));
    stc_array *matrix = numbered_array(ctx, STC_INDICES(2, 2));
    assert_fails(stc_array_resize(ctx, matrix, 5), STC_ERROR_ARGUMENT, "not a vector");
    stc_release(&vector);
    stc_release(&matrix);
}

static void assignment_keeps_an_array_alive(void **state) {
    stc_context *ctx = *state;
    stc_array *first = numbered_array(ctx, STC_INDICES(2)), *second = NULL;
    assert_null(stc_retain(second));
    stc_release(&second);
    stc_assign(&second, first);
    stc_release(&first);
    stc_assign(&second, second);
    assert_elements(second, STC_INDICES(0, 1));
    stc_assign(&second, NULL);
    assert_null(second);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(new_arrays_are_dense_aligned_and_zero),
        TEST(impossible_arrays_are_refused),
        TEST(equal_arrays_start_at_different_places_in_a_page),
        TEST(a_huge_array_comes_untouched),
        TEST(views_select_and_outlive_their_parent),
        TEST(views_stay_inside_their_parent),
        TEST(reshaping_keeps_the_order_of_elements),
        TEST(permuting_moves_axes),
        TEST(stretching_repeats_single_planes),
        TEST(views_follow_a_growing_vector),
        TEST(a_vector_regrows_with_zeros),
        TEST(assignment_keeps_an_array_alive),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
