/* Spreads a mark along links between any objects, such as values, variables and statements. Links
 * and marks may come in any order, so one pass over a module settles a question with cycles. */
#ifndef IR_MARKS_H
#define IR_MARKS_H

#include "base/table.h"

/* Starts as `Marks marks = {.arena = arena}`. */
typedef struct Marks {
    Arena *arena;
    Map nodes;
} Marks;

void mark(Marks *marks, const void *object);

/* If `from` is or becomes marked, so is `to`. */
void mark_with(Marks *marks, const void *from, const void *to);

bool is_marked(const Marks *marks, const void *object);

#endif
