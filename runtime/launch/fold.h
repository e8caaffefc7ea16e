/* Reductions. A sweep leaves the values of a few points in a batch, which is folded while it is in
 * the nearest cache. Every fold is exact, so the result is the same however the points are shared
 * out. A sum of floats is rounded once, at the end. */
#ifndef LAUNCH_FOLD_H
#define LAUNCH_FOLD_H

#include "launch/exact.h"

#include <stencilc/kernel.h>

enum { STC_BATCH_SIZE = 1024 };

typedef union stc_batch {
    _Alignas(64) double reals[STC_BATCH_SIZE];
    int64_t integers[STC_BATCH_SIZE];
} stc_batch;

typedef struct stc_fold {
    stc_reduction reduction;
    stc_type type;
    bool has_points;
    uint64_t total;      /* of integers */
    stc_interval bounds; /* of keys, which are ordered as the values are */
    stc_exact sum;
} stc_fold;

void stc_fold_start(stc_fold *fold, const stc_kernel *kernel);

/* Takes at least one value, and spoils the batch. `version` is the one that suits the CPU. */
void stc_fold_batch(stc_fold *fold, stc_batch *batch, int count, int version);
void stc_fold_merge(stc_fold *fold, const stc_fold *other);
void stc_fold_finish(stc_fold *fold, void *result);

#endif
