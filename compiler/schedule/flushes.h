/* Launches may wait in a queue at run time. This makes host code run them before it could tell. */
#ifndef SCHEDULE_FLUSHES_H
#define SCHEDULE_FLUSHES_H

#include "ir/ir.h"

/* The routines that it adds. Each statement has the site of the one that made it necessary. */
#define ROUTINE_FLUSH "stc_flush"
#define ROUTINE_AWAIT "stc_await"

/* Comes after the kernels have their plans, and before releases are inserted. May add kernels. */
void insert_flushes(IrModule *module);

#endif
