/* Finds which elements of its arrays a kernel touches, and from which points. */
#ifndef ANALYSIS_FOOTPRINT_H
#define ANALYSIS_FOOTPRINT_H

#include "analysis/segments.h"
#include "ir/plan.h"

/* Lists the accesses in the order of the source, each only once. `stage` is as in IrPlan. */
IrFootprint find_footprint(IrModule *module, Segment statements, const IrValue *stage);

/* Whether the kernel writes an array, or reads it. */
bool footprint_has(const IrFootprint *footprint, const IrValue *array, bool writes);

/* NULL if there is none. */
const IrAccess *first_write(const IrFootprint *footprint);

/* The last axis, from 1, on which two accesses seem fixed at opposite ends of an array; or 0. */
int far_axis(const IrAccess *a, const IrAccess *b);

#endif
