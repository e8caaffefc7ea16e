/* Reads subscripts and conditions as simple functions of a kernel's indices. */
#ifndef ANALYSIS_AFFINE_H
#define ANALYSIS_AFFINE_H

#include "ir/plan.h"

IrSubscript read_subscript(IrModule *module, IrValue *value);

bool same_subscript(const IrSubscript *a, const IrSubscript *b);

/* Whether it has one value at each point. */
static inline bool is_single(const IrSubscript *subscript) {
    return subscript->is_known && subscript->least == subscript->most;
}

enum { MOST_REGION_BOXES = 8 };

/* A union of boxes, which may overlap. If it is not exact it holds too many points. */
typedef struct Region {
    bool is_exact;
    int count;
    IrGuard boxes[MOST_REGION_BOXES];
} Region;

/* The points at which a condition has the given truth. */
Region region_where(IrModule *module, IrValue *condition, bool truth);
Region region_intersect(IrModule *module, const Region *a, const Region *b);

/* The tighter of two bounds, by IR_MAX for lower ones and IR_MIN for upper. Either may be NULL. */
IrValue *tighter_bound(IrModule *module, IrOp op, IrValue *a, IrValue *b);

/* Writes an integer as `base + constant`, and returns the base. That of a constant is NULL. */
IrValue *split_constant(IrValue *value, int64_t *constant);

#endif
