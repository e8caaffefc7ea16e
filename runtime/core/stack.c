/* Turns runaway recursion into an error. Stacks grow downwards. */
#define _GNU_SOURCE /* for pthread_getattr_np */
#include "core/context.h"

#include <pthread.h>

enum {
    RESERVE = 256 << 10,      /* for the frames below the last check: kernels, printing */
    ASSUMED_SIZE = 256 << 10, /* of a stack that is not the thread's own, such as a coroutine's */
    LARGEST_SIZE = 1 << 30    /* an unlimited stack would otherwise take all memory */
};

/* Asking is slow, so the answer is kept while checks come from the same stack. */
static void find_stack(stc_context *ctx, uintptr_t here) {
    void *start = NULL;
    size_t size = 0;
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) == 0) {
        pthread_attr_getstack(&attributes, &start, &size);
        pthread_attr_destroy(&attributes);
    }
    uintptr_t bottom = (uintptr_t)start;
    if (here - bottom >= size) {
        size = ASSUMED_SIZE;
        bottom = here + 1 - size;
    }
    ctx->stack_thread = pthread_self();
    ctx->stack_bottom = bottom;
    ctx->stack_top = bottom + size;
    if (size > LARGEST_SIZE)
        size = LARGEST_SIZE;
    ctx->stack_limit = ctx->stack_top - size + (size / 4 < RESERVE ? size / 4 : RESERVE);
}

stc_status stc_stack_check(stc_context *ctx) {
    uintptr_t here = (uintptr_t)__builtin_frame_address(0);
    if (here < ctx->stack_bottom || here >= ctx->stack_top ||
        !pthread_equal(ctx->stack_thread, pthread_self()))
        find_stack(ctx, here);
    if (here < ctx->stack_limit)
        return stc_error(ctx, STC_ERROR_MEMORY, "stack overflow: the recursion is too deep");
    return STC_OK;
}
