#include "support.h"

#include "core/layout.h"

#include <string.h>

enum { POOL_SIZE = 2048 };

static stc_array random_layout(uint64_t *seed, char *pool) {
    int64_t extents[3], strides[3];
    for (int d = 0; d < 3; d++) {
        extents[d] = random_from(seed, 0, 20) ? random_from(seed, 1, 4) : 0;
        strides[d] = random_from(seed, -12, 12);
    }
    char *data = pool + POOL_SIZE / 2 + 4 * random_from(seed, -8, 8);
    stc_type type = random_from(seed, 0, 3) ? STC_F64 : STC_F32;
    return stc_array_wrap_strided(data, type, (int)random_from(seed, 1, 3), extents, strides);
}

/* For each byte of the pool: 0 if no element holds it, -1 if several do, or else their subscripts
 * and its place in the element. */
static void mark(const stc_array *array, const char *pool, int *marks) {
    int size = (int)stc_type_size(array->type);
    memset(marks, 0, POOL_SIZE * sizeof *marks);
    for (int i = 0; i < array->extent[0]; i++)
        for (int j = 0; j < array->extent[1]; j++)
            for (int k = 0; k < array->extent[2]; k++) {
                int64_t offset = i * array->stride[0] + j * array->stride[1] + k * array->stride[2];
                int *place = marks + ((char *)array->data - pool) + size * offset;
                for (int byte = 0; byte < size; byte++)
                    place[byte] = place[byte] ? -1 : 1 + byte + 8 * (i + 4 * j + 16 * k);
            }
}

static void answers_agree_with_marking_every_byte(void **state) {
    (void)state;
    char pool[POOL_SIZE];
    int a_marks[POOL_SIZE], b_marks[POOL_SIZE], shared_count = 0;
    uint64_t seed = 2;
    for (int round = 0; round < 20000; round++) {
        stc_array a = random_layout(&seed, pool), b = random_layout(&seed, pool);
        mark(&a, pool, a_marks);
        mark(&b, pool, b_marks);
        bool shared = false, at_offset = false, repeats = false;
        for (int i = 0; i < POOL_SIZE; i++) {
            bool in_both = a_marks[i] && b_marks[i];
            shared |= in_both;
            at_offset |= in_both && (a_marks[i] < 0 || a_marks[i] != b_marks[i]);
            repeats |= a_marks[i] < 0;
        }
        assert_int_equal(stc_shares_memory(&a, &b), shared);
        assert_int_equal(stc_repeats_elements(&a), repeats);
        assert_in_range(stc_shares_memory_at_offset(&a, &b), at_offset, shared);
        shared_count += shared;
    }
    assert_in_range(shared_count, 2000, 18000);
}

static void parts_of_one_array_are_told_apart(void **state) {
    stc_context *ctx = *state;
    const struct {
        int64_t first[2][3], step[3], count[3];
        bool overlaps;
    } cases[] = {
        {{{1, 1, 1}, {2, 1, 1}}, {1, 1, 1}, {-1, 300, 300}, false},  /* components */
        {{{1, 1, 1}, {1, 151, 1}}, {1, 1, 1}, {4, 150, 300}, false}, /* slabs */
        {{{1, 1, 1}, {1, 150, 1}}, {1, 1, 1}, {4, 150, 300}, true},
        {{{1, 1, 1}, {1, 2, 1}}, {1, 2, 1}, {4, 150, 300}, false}, /* odd and even rows */
        {{{1, 1, 1}, {1, 3, 1}}, {1, 2, 1}, {4, 149, 300}, true},
        {{{1, 2, 2}, {1, 2, 2}}, {1, 1, 1}, {4, 298, 298}, false}, /* point by point */
    };
    stc_array *whole;
    assert_ok(stc_array_new(ctx, &whole, STC_F32, STC_INDICES(4, 300, 300)));
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        stc_array *parts[2];
        for (int j = 0; j < 2; j++)
            assert_ok(stc_array_view(ctx, &parts[j], whole, (stc_indices){3, cases[i].first[j]},
                                     (stc_indices){3, cases[i].step},
                                     (stc_indices){3, cases[i].count}));
        bool same;
        stc_array *safe;
        assert_ok(stc_array_unalias(ctx, &safe, parts[0], parts[1]));
        assert_int_equal(safe != parts[0], cases[i].overlaps);
        stc_release(&safe);
        assert_ok(stc_array_same(ctx, &same, parts[0], parts[1]));
        assert_int_equal(same, parts[0]->data == parts[1]->data);
        stc_release(&parts[0]);
        stc_release(&parts[1]);
    }
    stc_release(&whole);
}

static void a_corner_is_aligned_but_a_transpose_is_not(void **state) {
    stc_context *ctx = *state;
    double data[9];
    stc_array whole = stc_array_wrap(data, STC_F64, 2, (int64_t[]){3, 3});
    stc_array corner = stc_array_wrap_strided(data, STC_F64, 2, (int64_t[]){2, 2}, whole.stride);
    stc_array turned = stc_array_wrap_strided(data, STC_F64, 2, whole.extent, (int64_t[]){3, 1});
    assert_false(stc_shares_memory_at_offset(&whole, &corner));
    assert_true(stc_shares_memory_at_offset(&whole, &turned));
    bool same;
    assert_ok(stc_array_same(ctx, &same, &whole, &corner));
    assert_false(same);
    assert_ok(stc_array_same(ctx, &same, &whole, &turned));
    assert_false(same);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(answers_agree_with_marking_every_byte),
        TEST(parts_of_one_array_are_told_apart),
        TEST(a_corner_is_aligned_but_a_transpose_is_not),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
