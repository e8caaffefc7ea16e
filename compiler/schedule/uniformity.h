/* Finds what differs between neighbouring points of a row, and whether vectors can compute it. */
#ifndef SCHEDULE_UNIFORMITY_H
#define SCHEDULE_UNIFORMITY_H

#include "ir/plan.h"

/* Starts as `{.module = module}`. */
typedef struct Uniformity {
    IrModule *module;
    Map variables; /* those that vary */
    Map values;    /* a cache */
    bool has_changed;
} Uniformity;

/* Returns whether the kernel can run on vectors, and would gain by it. */
bool suits_vectors(Uniformity *uniformity, const IrFunction *kernel);

/* These hold after that. */
bool value_varies(Uniformity *uniformity, const IrValue *value);
bool variable_varies(const Uniformity *uniformity, const IrVariable *variable);

/* How an access moves from one point of a row to the next. It has no mask yet. */
IrLanes access_lanes(IrModule *module, const IrStmt *access);

#endif
