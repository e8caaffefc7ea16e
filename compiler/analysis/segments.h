/* Cuts a block of a kernel into runs of statements that pass nothing on but through arrays. Such
 * runs can be given loops of their own. */
#ifndef ANALYSIS_SEGMENTS_H
#define ANALYSIS_SEGMENTS_H

#include "ir/ir.h"

typedef struct Segment {
    IrStmt *first, *end; /* the end is not part of it, and may be NULL */
} Segment;

typedef LIST(Segment) Segments;

/* Of `first` and what follows it in its block. */
Segments find_segments(Arena *arena, IrStmt *first);

/* Calls `visit` on the statements of a segment and on all that they hold, in order. */
void visit_segment(Segment segment, void (*visit)(void *context, IrStmt *stmt), void *context);

static inline Segment whole_block(const IrBlock *block) {
    return (Segment){block->first, NULL};
}

#endif
