#include "queue/rows.h"

#include "core/layout.h"

#include <stdlib.h>
#include <string.h>

enum {
    LINE = 64,
    MOST_BYTES = 1 << 20 /* larger rows would not stay in a near cache */
};

static char *in_rows(const stc_rows *rows, int64_t x, int64_t y, int64_t z) {
    int64_t offset = x + y * rows->stride[1] + z * rows->stride[2];
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): the origin lies outside the memory */
    return (char *)(rows->origin + (uintptr_t)(offset * rows->element_size));
}

static char *in_field(const stc_rows *rows, int64_t x, int64_t y, int64_t z) {
    const stc_array *whole = &rows->field->layout;
    return (char *)whole->data +
           (x + y * whole->stride[1] + z * whole->stride[2]) * rows->element_size;
}

static void copy_block(const stc_rows *rows, const stc_block *block, bool stores) {
    if (stc_block_is_empty(block))
        return;
    int64_t x = block->along[0].first;
    size_t size = (size_t)(stc_length_of(block->along[0]) * rows->element_size);
    for (int64_t z = block->along[2].first; z <= block->along[2].last; z++)
        for (int64_t y = block->along[1].first; y <= block->along[1].last; y++) {
            char *ours = in_rows(rows, x, y, z), *theirs = in_field(rows, x, y, z);
            memcpy(stores ? theirs : ours, stores ? ours : theirs, size);
        }
}

/* Copies the elements of a block that are not in its core. */
static void copy_rim(const stc_rows *rows, stc_block block, const stc_block *core, bool stores) {
    for (int s = STC_SPACE_RANK; s-- && !stc_block_is_empty(&block);) {
        stc_interval all = block.along[s], inner = stc_common(all, core->along[s]);
        if (inner.first > inner.last) {
            copy_block(rows, &block, stores);
            return;
        }
        block.along[s] = (stc_interval){all.first, inner.first - 1};
        copy_block(rows, &block, stores);
        block.along[s] = (stc_interval){inner.last + 1, all.last};
        copy_block(rows, &block, stores);
        block.along[s] = inner;
    }
}

/* Returns false if a piece reaches none. */
static bool find_elements(const stc_touch *touch, const stc_block *piece, stc_block *elements) {
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        stc_interval points = stc_common(piece->along[s], touch->points[s]);
        if (points.first > points.last)
            return false;
        stc_interval reach = {points.first + touch->ahead[s].first,
                              points.last + touch->ahead[s].last};
        elements->along[s] = stc_common(reach, touch->elements[s]);
    }
    return !stc_block_is_empty(elements);
}

/* Takes from `used_up` the elements that points outside the piece may read. */
static void leave_for_others(stc_block *used_up, const stc_touch *read, const stc_block *piece) {
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        stc_interval common = stc_common(used_up->along[s], read->elements[s]);
        if (common.first > common.last)
            return;
    }
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        stc_interval points = piece->along[s], *elements = &used_up->along[s];
        if (points.first > read->points[s].first)
            elements->first = stc_max(elements->first, points.first + read->ahead[s].last);
        if (points.last < read->points[s].last)
            elements->last = stc_min(elements->last, points.last + read->ahead[s].first);
    }
}

/* Each row starts at the same place in a cache line as in the field, so vectors stay aligned. */
static bool lay_out(stc_rows *rows, const stc_block *block) {
    const stc_array *whole = &rows->field->layout;
    int64_t per_line = LINE / rows->element_size, count = 1;
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        rows->stride[s] = count + (s ? (whole->stride[s] - count) & (per_line - 1) : 0);
        count = rows->stride[s] * stc_length_of(block->along[s]);
    }
    size_t size = (size_t)(count * rows->element_size) + LINE;
    if (size > MOST_BYTES)
        return false;
    if (size > rows->capacity) {
        free(rows->memory);
        rows->memory = malloc(size + size / 4);
        rows->capacity = rows->memory ? size + size / 4 : 0;
    }
    int64_t x = block->along[0].first, y = block->along[1].first, z = block->along[2].first;
    uintptr_t start = (uintptr_t)rows->memory;
    start += ((uintptr_t)in_field(rows, x, y, z) - start) % LINE;
    rows->origin = 0;
    rows->origin = start - (uintptr_t)in_rows(rows, x, y, z);
    return rows->memory;
}

void stc_open_rows(stc_rows *rows, stc_job *const *jobs, const stc_block *pieces, int number,
                   const stc_touch *write) {
    if (!find_elements(write, &pieces[number], &rows->written))
        return;
    rows->field = write->field;
    rows->element_size = stc_type_size(write->field->layout.type);
    rows->used_up = rows->written;
    stc_block hull = rows->written, reads[write->last_reader - number + 1];
    int read_count = 0;
    for (int i = number + 1; i <= write->last_reader; i++) {
        const stc_touch *read = stc_touch_of(jobs[i], write->field, false);
        if (!read)
            continue;
        leave_for_others(&rows->used_up, read, &pieces[i]);
        if (!find_elements(read, &pieces[i], &reads[read_count]))
            continue;
        for (int s = 0; s < STC_SPACE_RANK; s++)
            hull.along[s] = stc_hull(hull.along[s], reads[read_count].along[s]);
        read_count++;
    }
    if (!lay_out(rows, &hull))
        return;
    for (int i = 0; i < read_count; i++)
        copy_rim(rows, reads[i], &rows->written, false);
    rows->last_reader = write->last_reader;
}

void stc_store_rim(const stc_rows *rows) {
    copy_rim(rows, rows->written, &rows->used_up, true);
}

bool stc_show_rows(const stc_rows *rows, const stc_array *array, stc_array *stand_in) {
    const stc_field *field = rows->field;
    uintptr_t start = (uintptr_t)array->data;
    if (start < field->begin || start >= field->end)
        return false;
    int64_t offset = (int64_t)(start - field->begin) / rows->element_size;
    int64_t place[STC_SPACE_RANK] = {0};
    *stand_in = *array;
    for (int s = field->layout.rank; s--;) {
        place[s] = offset ? offset / field->layout.stride[s] : 0;
        offset -= place[s] * field->layout.stride[s];
        stand_in->stride[s] = rows->stride[s];
    }
    stand_in->data = in_rows(rows, place[0], place[1], place[2]);
    return true;
}
