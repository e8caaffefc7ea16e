/* Launches may wait in a queue at run time. This makes host code run them before it could tell. */
#ifndef SCHEDULE_FLUSHES_H
#define SCHEDULE_FLUSHES_H

#include "ir/ir.h"

/* Comes after the kernels have their plans, and before releases are inserted. Each call that it
 * adds has the site of the statement that needs it. It may add kernels, which have no plan yet. */
void insert_flushes(IrModule *module);

#endif
