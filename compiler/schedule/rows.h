/* Builds the vector version of a kernel.
 *
 * Points are independent, so each statement that has a box of its own gets a loop of its own along
 * the row. Guards on the first index become the ends of that loop, those on the others stay around
 * it, and all other conditions become masks. */
#ifndef SCHEDULE_ROWS_H
#define SCHEDULE_ROWS_H

#include "ir/plan.h"

/* NULL if vectors do not suit the kernel. `ones` are values that the version may assume to be 1. */
IrRows *plan_rows(IrModule *module, const IrFunction *kernel, const IrPlan *plan,
                  const IrValues *ones);

#endif
