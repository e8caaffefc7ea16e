/* Gets kernels ready for the printer: finds their races, rewrites them and plans how they run. */
#ifndef SCHEDULE_SCHEDULE_H
#define SCHEDULE_SCHEDULE_H

#include "ir/plan.h"

typedef struct KernelOptions {
    int level;        /* of -O */
    bool strict_fp;   /* perform each operation as it is written */
    bool allow_races; /* a race is a warning, not an error */
    IrTiling tiling;
} KernelOptions;

/* Sets the `plan` of every kernel, and may add kernels. Reports to the module's workspace. */
void prepare_kernels(IrModule *module, const KernelOptions *options);

#endif
