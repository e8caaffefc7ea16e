#include "core/layout.h"

#include <string.h>

static const struct {
    char name[12];
    int size;
} types[] = {
    {"unknown", 0},
    [STC_BOOL] = {"Bool", 1},
    [STC_I8] = {"Int8", 1},
    [STC_I16] = {"Int16", 2},
    [STC_I32] = {"Int32", 4},
    [STC_I64] = {"Int64", 8},
    [STC_U8] = {"UInt8", 1},
    [STC_U16] = {"UInt16", 2},
    [STC_U32] = {"UInt32", 4},
    [STC_U64] = {"UInt64", 8},
    [STC_F32] = {"Float32", 4},
    [STC_F64] = {"Float64", 8},
    [STC_COMPLEX_F32] = {"ComplexF32", 8},
    [STC_COMPLEX_F64] = {"ComplexF64", 16},
};

static size_t type_row(int64_t type) {
    return (uint64_t)type < sizeof types / sizeof *types ? (size_t)type : 0;
}

int64_t stc_type_size(int64_t type) {
    return types[type_row(type)].size;
}

const char *stc_type_name(int64_t type) {
    return types[type_row(type)].name;
}

bool stc_extents_fit(const int64_t *extents, int64_t rank, int64_t element_size) {
    int64_t size = element_size;
    for (int d = 0; d < rank; d++)
        if (extents[d] && __builtin_mul_overflow(size, extents[d], &size))
            return false;
    return size <= STC_LARGEST_SPAN;
}

int64_t stc_element_count(const stc_array *array) {
    int64_t count = 1;
    for (int d = 0; d < array->rank; d++)
        count *= array->extent[d];
    return count;
}

bool stc_is_dense(const stc_array *array) {
    int64_t count = 1;
    bool is_dense = true;
    for (int d = 0; d < array->rank; d++) {
        is_dense &= array->extent[d] == 1 || array->stride[d] == count;
        count *= array->extent[d];
    }
    return is_dense || !count;
}

static char *element_at(const stc_array *array, int64_t number) {
    int64_t offset = 0;
    for (int d = 0; d < array->rank; d++) {
        offset += number % array->extent[d] * array->stride[d];
        number /= array->extent[d];
    }
    return (char *)array->data + offset * stc_type_size(array->type);
}

/* How many of `count` elements, from `number` on, follow each other in memory. */
static int64_t run_length(const stc_array *array, int64_t number, int64_t count) {
    if (!array->rank || array->stride[0] != 1)
        return 1;
    int64_t rest_of_row = array->extent[0] - number % array->extent[0];
    return rest_of_row < count ? rest_of_row : count;
}

void stc_gather(const stc_array *array, int64_t first, int64_t count, void *packed) {
    int64_t size = stc_type_size(array->type);
    for (int64_t done = 0, run; done < count; done += run) {
        run = run_length(array, first + done, count - done);
        memcpy((char *)packed + done * size, element_at(array, first + done), (size_t)(run * size));
    }
}

void stc_scatter(const stc_array *array, int64_t first, int64_t count, const void *packed) {
    int64_t size = stc_type_size(array->type);
    for (int64_t done = 0, run; done < count; done += run) {
        run = run_length(array, first + done, count - done);
        memcpy(element_at(array, first + done), (const char *)packed + done * size,
               (size_t)(run * size));
    }
}
