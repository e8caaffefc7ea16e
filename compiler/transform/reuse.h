/* Lets a point of a kernel load each element once, and use what it has just stored. */
#ifndef TRANSFORM_REUSE_H
#define TRANSFORM_REUSE_H

#include "ir/ir.h"

/* Also joins neighbouring statements that have one condition. */
void reuse_loads(IrModule *module, IrFunction *kernel);

#endif
