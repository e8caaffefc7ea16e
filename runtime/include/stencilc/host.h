/* What generated host code calls. It is not for use by hand.
 *
 * Every routine takes the context, then pointers to its results, then its arguments. When it
 * fails it leaves a message without a place in the context, and its results untouched. An array or
 * string result is a new reference; arguments are borrowed. Indices start at 1. */
#ifndef STENCILC_HOST_H
#define STENCILC_HOST_H

#include <stencilc.h>

#include <stdbool.h>

/* UTF-8 text, passed by value. A literal has no owner. */
typedef struct stc_string {
    const char *bytes;
    int64_t length;
    struct stc_buffer *owner;
} stc_string;

#define STC_TEXT(literal) ((stc_string){literal, sizeof(literal) - 1, 0})

typedef struct stc_indices {
    int64_t count;
    const int64_t *items;
} stc_indices;

/* A number or string to print. */
typedef struct stc_item {
    enum {
        STC_ITEM_BOOL,
        STC_ITEM_INT,
        STC_ITEM_UINT,
        STC_ITEM_F32,
        STC_ITEM_F64,
        STC_ITEM_TEXT
    } kind;
    union {
        int64_t integer;
        double real;
        stc_string text;
    } as;
} stc_item;

typedef struct stc_items {
    int64_t count;
    const stc_item *items;
} stc_items;

/* Arrays. Each is a counted object, so that all its names see a vector grow. */

/* Its elements read as zero, but no page is touched. A negative extent is an error. */
stc_status stc_array_new(stc_context *ctx, stc_array **result, int64_t type, stc_indices extents);

/* Takes `counts[d]` elements from `firsts[d]` in steps of `steps[d]`. A count of -1 takes one
 * element and drops the axis. */
stc_status stc_array_view(stc_context *ctx, stc_array **result, stc_array *parent,
                          stc_indices firsts, stc_indices steps, stc_indices counts);

/* The same elements with other extents. An error if strides cannot express that. */
stc_status stc_array_reshape(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices extents);

/* A view whose axis d is the parent's axis `order[d]`. */
stc_status stc_array_permute(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices order);

/* A view of the same rank that repeats the axes of extent 1. It is the parent itself, and costs
 * no memory, if nothing needs repeating. Any other difference is an error. */
stc_status stc_array_stretch(stc_context *ctx, stc_array **result, stc_array *parent,
                             stc_indices extents);

/* Grows or shrinks a vector made by stc_array_new, in amortised constant time per element. */
stc_status stc_array_resize(stc_context *ctx, stc_array *vector, int64_t length);

/* Whether an element of one may be an element of the other at different subscripts. */
stc_status stc_array_overlaps(stc_context *ctx, bool *result, stc_array *a, stc_array *b);

/* Whether both are the same elements in the same shape. */
stc_status stc_array_same(stc_context *ctx, bool *result, stc_array *a, stc_array *b);

/* Text. A format is that of Julia's `@printf`, where `%s` takes any item and writes it as `print`
 * does, and `%r` as `repr` does. A format that does not suit its items is an error. */

stc_status stc_format(stc_context *ctx, stc_string *result, stc_string format, stc_items items);
stc_status stc_string_compare(stc_context *ctx, int64_t *result, stc_string a, stc_string b);
stc_status stc_string_size(stc_context *ctx, int64_t *bytes, stc_string text);
stc_status stc_string_byte(stc_context *ctx, uint8_t *result, stc_string text, int64_t index);
stc_status stc_string_slice(stc_context *ctx, stc_string *result, stc_string text, int64_t first,
                            int64_t last);
stc_status stc_string_from_bytes(stc_context *ctx, stc_string *result, stc_array *bytes);
stc_status stc_parse_int(stc_context *ctx, bool *valid, int64_t *result, stc_string text);
stc_status stc_parse_f64(stc_context *ctx, bool *valid, double *result, stc_string text);
stc_status stc_parse_f32(stc_context *ctx, bool *valid, float *result, stc_string text);

/* Streams, by number. 0, 1 and 2 are standard input, output and error. The context closes the
 * rest when it ends. A closed or unknown stream, and a failed write, are errors. */

stc_status stc_print(stc_context *ctx, int64_t stream, stc_string format, stc_items items);
stc_status stc_file_open(stc_context *ctx, int64_t *stream, stc_string path, stc_string mode);
stc_status stc_file_close(stc_context *ctx, int64_t stream);
stc_status stc_file_flush(stc_context *ctx, int64_t stream);
stc_status stc_file_at_end(stc_context *ctx, bool *result, int64_t stream);
stc_status stc_file_write(stc_context *ctx, int64_t stream, stc_array *elements);
stc_status stc_file_read(stc_context *ctx, int64_t stream, stc_array *elements);
stc_status stc_file_read_line(stc_context *ctx, stc_string *result, int64_t stream);
stc_status stc_file_read_rest(stc_context *ctx, stc_string *result, int64_t stream);

/* 0 if nothing is there, 1 for a file, 2 for a folder, 3 for anything else. */
stc_status stc_path_kind(stc_context *ctx, int64_t *result, stc_string path);
stc_status stc_make_folder(stc_context *ctx, stc_string path, bool with_parents);

/* The process. */

stc_status stc_time(stc_context *ctx, double *seconds_since_1970);
stc_status stc_time_ns(stc_context *ctx, uint64_t *monotonic_nanoseconds);
stc_status stc_environment(stc_context *ctx, bool *is_set, stc_string *value, stc_string name);
stc_status stc_argument_count(stc_context *ctx, int64_t *result);
stc_status stc_argument(stc_context *ctx, stc_string *result, int64_t index);

/* Unwinds like an error, but `main` prints nothing and ends with this status. */
stc_status stc_exit(stc_context *ctx, int64_t status);

/* Random numbers are a hash of a seed and a counter. This reserves `count` of the counter. */
stc_status stc_random_reserve(stc_context *ctx, uint64_t *seed, uint64_t *first, int64_t count);
stc_status stc_random_seed(stc_context *ctx, uint64_t seed);

#endif
