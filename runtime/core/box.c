/* Boxes and their tiles. Lengths are unsigned and one short, since a box may span all of int64_t.
 */
#include <stencilc.h>

#include <stdbool.h>

static bool has_valid_rank(const stc_box *box) {
    return box->rank >= 1 && box->rank <= STC_MAX_RANK;
}

static bool is_empty(const stc_box *box) {
    if (!has_valid_rank(box))
        return true;
    for (int d = 0; d < box->rank; d++)
        if (box->last[d] < box->first[d])
            return true;
    return false;
}

static stc_box empty_box(int32_t rank) {
    stc_box box = {.rank = rank};
    for (int d = 0; d < STC_MAX_RANK; d++)
        box.first[d] = 1;
    return box;
}

static int64_t add(int64_t a, int64_t b) {
    int64_t sum;
    return __builtin_add_overflow(a, b, &sum) ? (b < 0 ? INT64_MIN : INT64_MAX) : sum;
}

static int64_t subtract(int64_t a, int64_t b) {
    int64_t difference;
    return __builtin_sub_overflow(a, b, &difference) ? (b < 0 ? INT64_MAX : INT64_MIN) : difference;
}

stc_box stc_array_box(const stc_array *array) {
    stc_box box = empty_box(array ? array->rank : 0);
    for (int d = 0; array && has_valid_rank(&box) && d < box.rank; d++)
        if (array->extent[d] > 0) {
            box.first[d] = array->lower[d];
            box.last[d] = add(array->lower[d], array->extent[d] - 1);
        }
    return box;
}

int64_t stc_box_count(stc_box box) {
    return stc_box_tile_count(box, (const int64_t[STC_MAX_RANK]){1, 1, 1, 1, 1, 1, 1});
}

stc_box stc_box_intersect(stc_box a, stc_box b) {
    if (a.rank != b.rank || !has_valid_rank(&a))
        return empty_box(a.rank);
    for (int d = 0; d < a.rank; d++) {
        a.first[d] = a.first[d] > b.first[d] ? a.first[d] : b.first[d];
        a.last[d] = a.last[d] < b.last[d] ? a.last[d] : b.last[d];
    }
    return a;
}

stc_box stc_box_grow(stc_box box, const int64_t *cells) {
    if (is_empty(&box))
        return box;
    for (int d = 0; d < box.rank; d++) {
        box.first[d] = subtract(box.first[d], cells[d]);
        box.last[d] = add(box.last[d], cells[d]);
    }
    return box;
}

stc_box stc_box_shift(stc_box box, const int64_t *cells) {
    if (is_empty(&box))
        return box;
    for (int d = 0; d < box.rank; d++) {
        box.first[d] = add(box.first[d], cells[d]);
        box.last[d] = add(box.last[d], cells[d]);
    }
    return box;
}

static uint64_t distance(int64_t first, int64_t last) {
    return (uint64_t)last - (uint64_t)first;
}

/* The number of the last tile along an axis. */
static uint64_t last_tile(const stc_box *box, const int64_t *size, int d) {
    return size[d] < 1 ? 0 : distance(box->first[d], box->last[d]) / (uint64_t)size[d];
}

int64_t stc_box_tile_count(stc_box box, const int64_t *size) {
    if (is_empty(&box))
        return 0;
    int64_t count = 1;
    for (int d = 0; d < box.rank; d++) {
        uint64_t last = last_tile(&box, size, d);
        if (last >= INT64_MAX || __builtin_mul_overflow(count, (int64_t)last + 1, &count))
            return -1;
    }
    return count;
}

stc_box stc_box_tile(stc_box box, const int64_t *size, int64_t number) {
    if (is_empty(&box) || number < 0)
        return empty_box(box.rank);
    uint64_t rest = (uint64_t)number;
    for (int d = 0; d < box.rank; d++) {
        uint64_t last = last_tile(&box, size, d);
        uint64_t place = rest <= last ? rest : rest % (last + 1);
        rest = rest <= last ? 0 : rest / (last + 1);
        box.first[d] = (int64_t)((uint64_t)box.first[d] + place * (uint64_t)size[d]);
        if (place < last)
            box.last[d] = box.first[d] + (size[d] - 1);
    }
    return rest ? empty_box(box.rank) : box;
}
