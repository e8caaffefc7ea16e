/* A launch that has passed its checks, and how to run it in one sweep. */
#ifndef LAUNCH_TASK_H
#define LAUNCH_TASK_H

#include "launch/fold.h"

typedef struct stc_task {
    const stc_launch *launch;
    const stc_box *range; /* the part of the launch's range that needs running */
    stc_sweep_function *function;
    int version;
    bool has_vectors, is_threaded;
    bool may_wait; /* it cannot fail, and its points may run in any order */
    int64_t point_count;
    double bytes; /* that it touches, roughly */
    bool may_stream;
} stc_task;

/* `fold` takes the results of a reduction, and is otherwise NULL. */
stc_status stc_run_stage(stc_context *ctx, const stc_task *task, int stage, stc_fold *fold);

/* Adds the points of the sweep's box to a fold that no other thread uses. */
stc_status stc_fold_box(const stc_task *task, stc_sweep sweep, stc_fold *fold);

#endif
