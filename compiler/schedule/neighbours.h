/* Names the loads of a stencil by where they lie from the element that is stored, so that the
 * emitted formula reads `T_xp - T_here` and is not buried in subscripts. */
#ifndef SCHEDULE_NEIGHBOURS_H
#define SCHEDULE_NEIGHBOURS_H

#include "ir/ir.h"

void name_neighbours(IrModule *module, IrFunction *kernel);

#endif
