/* Makes the statements of a `@parallel` kernel run in order where one point depends on another. */
#ifndef SCHEDULE_STAGES_H
#define SCHEDULE_STAGES_H

#include "analysis/races.h"

/* Sets the plan's stages. If there are several it warns, puts each under `if stage == k`, and adds
 * that parameter to the kernel and to its launches. */
void split_into_stages(IrModule *module, IrFunction *kernel, const Launches *launches,
                       IrPlan *plan);

#endif
