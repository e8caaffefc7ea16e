/* A clamped or wrapped subscript, such as `max(i - 1, 1)` or `i == n ? 1 : i + 1`, chooses among
 * simple ones by the place of the point. As one guarded load for each choice it can be proved in
 * bounds, run in vectors and be blocked. */
#ifndef SCHEDULE_CLAMPS_H
#define SCHEDULE_CLAMPS_H

#include "ir/ir.h"

/* Changes nothing unless all of the kernel's subscripts become known. */
void split_clamped_loads(IrModule *module, IrFunction *kernel);

#endif
