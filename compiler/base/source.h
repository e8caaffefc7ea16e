/* Source files and places in them. */
#ifndef BASE_SOURCE_H
#define BASE_SOURCE_H

#include "base/arena.h"

#include <stdbool.h>

typedef struct Source {
    const char *path; /* as the user wrote it */
    const char *text; /* ends with a NUL beyond `length` */
    int length;
    bool is_stdlib;
    LIST(int) line_starts;
} Source;

/* The bytes from `begin` up to `end`. A span without a source is nowhere. */
typedef struct Span {
    const Source *source;
    int begin, end;
} Span;

/* Where a span begins, as people count: from 1, and columns in characters. */
typedef struct Position {
    int line, column;
} Position;

static inline bool span_is_users(Span span) {
    return span.source && !span.source->is_stdlib;
}

Source *source_new(Arena *arena, const char *path, const char *text, int length);
Position span_position(Span span);
Span span_join(Span first, Span last);

/* The span's own text on one line, cut short if long, for use inside a message. */
const char *span_quote(Arena *arena, Span span);

/* Two lines: the one where the span begins, and a caret under the span. */
const char *span_excerpt(Arena *arena, Span span);

#endif
