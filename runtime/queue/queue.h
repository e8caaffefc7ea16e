/* Launches that have passed their checks wait in the context, so that several can run together on
 * each tile while it is in the cache. Whatever could tell the difference runs them first, with
 * stc_flush or stc_await. See docs/blocking.md. */
#ifndef QUEUE_QUEUE_H
#define QUEUE_QUEUE_H

#include "core/context.h"
#include "launch/task.h"
#include "queue/plan.h"

/* A launch that touches less starts no queue, since its arrays stay in a near cache. */
#define STC_LEAST_QUEUED_BYTES 1e6

/* Whether a launch may have anything to do with the queue. Small grids pay only for this test. */
static inline bool stc_concerns_queue(const stc_context *ctx, const stc_task *task) {
    return ctx->waiting_count || (task->may_wait && (task->bytes >= STC_LEAST_QUEUED_BYTES ||
                                                     stc_is_forced(task->launch->kernel)));
}

/* Takes as many of the launch's first stages as it can, and returns their number. The rest can be
 * run at once. A reduction that is taken is in `fold` on return. */
int stc_enqueue(stc_context *ctx, const stc_task *task, stc_fold *fold);

/* Comes before an allocation, so that arrays that only the queue still holds add little to the peak
 * of memory. */
void stc_queue_make_room(stc_context *ctx);

/* Drops what still waits. */
void stc_queue_close(stc_context *ctx);

#endif
