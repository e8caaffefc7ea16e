#include "support.h"

static void assert_box(stc_box box, stc_box expected) {
    assert_int_equal(box.rank, expected.rank);
    assert_memory_equal(box.first, expected.first, sizeof(int64_t) * box.rank);
    assert_memory_equal(box.last, expected.last, sizeof(int64_t) * box.rank);
}

static void boxes_count_meet_grow_and_shift(void **state) {
    (void)state;
    stc_array array = stc_array_wrap(NULL, STC_F64, 2, (int64_t[]){4, 3});
    stc_box box = stc_array_box(&array);
    assert_box(box, (stc_box){2, {1, 1}, {4, 3}});
    assert_int_equal(stc_box_count(box), 12);
    assert_box(stc_box_grow(box, (int64_t[]){2, -1}), (stc_box){2, {-1, 2}, {6, 2}});
    stc_box moved = stc_box_shift(box, (int64_t[]){2, -1});
    assert_box(moved, (stc_box){2, {3, 0}, {6, 2}});
    assert_box(stc_box_intersect(box, moved), (stc_box){2, {3, 1}, {4, 2}});
}

static void empty_boxes_stay_empty(void **state) {
    (void)state;
    const int64_t ones[] = {1, 1};
    const stc_box full = {2, {1, 1}, {9, 9}};
    const stc_box empty[] = {
        {2, {1, 5}, {9, 4}}, {0, {1}, {1}}, {8, {1}, {1}}, stc_array_box(NULL)};
    for (size_t i = 0; i < sizeof empty / sizeof *empty; i++) {
        assert_int_equal(stc_box_count(empty[i]), 0);
        assert_int_equal(stc_box_count(stc_box_grow(empty[i], ones)), 0);
        assert_int_equal(stc_box_count(stc_box_shift(empty[i], ones)), 0);
        assert_int_equal(stc_box_count(stc_box_intersect(full, empty[i])), 0);
        assert_int_equal(stc_box_tile_count(empty[i], ones), 0);
        assert_int_equal(stc_box_count(stc_box_tile(empty[i], ones, 0)), 0);
    }
}

static void tiles_cover_each_point_once(void **state) {
    (void)state;
    uint64_t seed = 1;
    for (int round = 0; round < 200; round++) {
        stc_box box = {.rank = 3};
        int64_t size[3], covered = 0;
        for (int d = 0; d < 3; d++) {
            box.first[d] = random_from(&seed, -4, 4);
            box.last[d] = box.first[d] + random_from(&seed, 0, 6);
            size[d] = random_from(&seed, -1, 5);
        }
        int64_t count = stc_box_tile_count(box, size);
        for (int64_t i = 0; i < count; i++) {
            stc_box tile = stc_box_tile(box, size, i);
            assert_box(stc_box_intersect(tile, box), tile);
            for (int d = 0; d < 3; d++)
                assert_in_range(tile.last[d] - tile.first[d] + 1, 1, size[d] > 0 ? size[d] : 7);
            for (int64_t j = 0; j < i; j++)
                assert_false(stc_box_count(stc_box_intersect(tile, stc_box_tile(box, size, j))));
            covered += stc_box_count(tile);
        }
        assert_int_equal(covered, stc_box_count(box));
        assert_int_equal(stc_box_count(stc_box_tile(box, size, count)), 0);
        assert_int_equal(stc_box_count(stc_box_tile(box, size, -1)), 0);
    }
}

static void extreme_bounds_do_not_overflow(void **state) {
    (void)state;
    const stc_box all = {1, {INT64_MIN}, {INT64_MAX}};
    const int64_t most[] = {INT64_MAX};
    assert_int_equal(stc_box_count(all), -1);
    assert_int_equal(stc_box_count((stc_box){2, {1, 1}, {1LL << 32, 1LL << 31}}), -1);
    assert_int_equal(stc_box_count((stc_box){1, {1}, {INT64_MAX}}), INT64_MAX);
    assert_box(stc_box_grow((stc_box){1, {-5}, {5}}, most), all);
    assert_int_equal(stc_box_count(stc_box_grow(all, (int64_t[]){INT64_MIN})), 0);
    assert_box(stc_box_shift(all, most), (stc_box){1, {-1}, {INT64_MAX}});
    assert_int_equal(stc_box_tile_count(all, most), 3);
    assert_box(stc_box_tile(all, most, 2), (stc_box){1, {INT64_MAX - 1}, {INT64_MAX}});
    assert_box(stc_box_tile(all, (int64_t[]){1}, INT64_MAX), (stc_box){1, {-1}, {-1}});
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(boxes_count_meet_grow_and_shift),
        TEST(empty_boxes_stay_empty),
        TEST(tiles_cover_each_point_once),
        TEST(extreme_bounds_do_not_overflow),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
