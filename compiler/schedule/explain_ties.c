/* Finds the dependences that no shift can turn. Sizes are not known yet, so a constant subscript is
 * taken to lie at the start of its axis, and any other fixed one far from it. */
#include "schedule/explain.h"

#include "analysis/footprint.h"
#include "analysis/races.h"

/* `axis` counts from 1. */
static const char *consequence(int axis, int rank) {
    return axis < rank ? "that axis is not cut" : "the group ends";
}

/* As in `A[1, j] = A[end-1, j]`. Two variables are more likely levels of time. */
static int copied_axis(const IrAccess *write, const IrAccess *other) {
    if (!write->writes || write->array != other->array || write->stage != other->stage)
        return 0;
    int axis = far_axis(write, other);
    return axis && write->subscripts[axis - 1].least && other->subscripts[axis - 1].least ? 0
                                                                                          : axis;
}

/* As in `B[i, j] = A[i == 1 ? n : i - 1, j]`. */
static int wrapped_axis(const IrFootprint *footprint, const IrAccess *write, const IrAccess *read) {
    const IrGuard *guard = &footprint->guards.items[read->guard];
    for (int d = write->writes && write->count == read->count ? read->count : 0; d--;) {
        const IrSubscript *moving = &write->subscripts[d], *fixed = &read->subscripts[d];
        const IrValue *first = guard->first[moving->axis], *last = guard->last[moving->axis];
        if (moving->scale == 1 && !fixed->scale &&
            (fixed->least ? last && ir_is_const(last) : first && !ir_is_const(first)))
            return d + 1;
    }
    return 0;
}

const char *tie_of_kernel(Arena *arena, const IrFunction *kernel) {
    const IrFootprint *footprint = &kernel->plan->footprint;
    const IrAccess *accesses = footprint->accesses.items, *culprit = NULL;
    int last_axis = 0;
    for (int i = 0; i < footprint->accesses.count; i++)
        for (int j = 0; j < footprint->accesses.count; j++) {
            int copied = copied_axis(&accesses[i], &accesses[j]);
            int axis = copied ? copied : wrapped_axis(footprint, &accesses[i], &accesses[j]);
            if (axis > last_axis) {
                last_axis = axis;
                culprit = &accesses[j];
            }
        }
    if (!culprit)
        return "";
    const char *line = line_of(arena, culprit->stmt->site);
    return format_text(arena, "; %s ties both ends of axis %d of `%s`, so %s", line ? line : "it",
                       last_axis, access_name(culprit), consequence(last_axis, culprit->count));
}

/* The operands of the routine that makes a view. */
enum { PARENT, FIRSTS, STEPS, COUNTS };

static bool is_view(const IrStmt *stmt) {
    return stmt && ir_calls(stmt, "stc_array_view");
}

static bool is_thin(const IrStmt *view, int d) {
    const IrValue *count = view->operands.items[COUNTS]->operands[d];
    return ir_is_const(count) && count->integer <= 1;
}

const char *tie_of_views(Arena *arena, const IrStmt *source, const IrStmt *destination) {
    if (!is_view(source) || !is_view(destination))
        return NULL;
    const IrValue *from = source->operands.items[FIRSTS], *to = destination->operands.items[FIRSTS];
    bool may_overlap = from != to && from->count == to->count;
    for (int d = may_overlap ? from->count : 0; d--;) {
        if (!is_thin(source, d) || !is_thin(destination, d) || from->operands[d] == to->operands[d])
            continue;
        if (ir_is_const(from->operands[d]) != ir_is_const(to->operands[d]))
            return format_text(arena, "ties both ends of axis %d, so %s", d + 1,
                               consequence(d + 1, from->count));
        may_overlap = false;
    }
    return may_overlap ? "ends the group if its sides overlap, to copy one" : NULL;
}
