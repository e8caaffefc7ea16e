/* Finds where one point of a kernel touches an element that another point writes.
 *
 * What depends on sizes or ranges is left to the launch, which decides it exactly. */
#ifndef ANALYSIS_RACES_H
#define ANALYSIS_RACES_H

#include "ir/plan.h"

typedef LIST(IrStmt *) Launches;

/* Whether some sizes and range could make two accesses race. */
bool may_race(const IrFunction *kernel, const IrAccess *a, const IrAccess *b);

/* Reports the races that the subscripts prove for one of these launches, once per array. */
void report_races(IrModule *module, const IrFunction *kernel, const IrFootprint *footprint,
                  const Launches *launches, bool only_warn);

/* What to call an access's array in a message. */
const char *access_name(const IrAccess *access);

#endif
