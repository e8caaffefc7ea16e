/* Runs an emitted program again and again, with each of its allocations failing in turn. The linker
 * sends `stc_main` and the heap's functions here. Prints how many runs failed, and the most bytes
 * held at once. */
#include <stencilc.h>

#include <malloc.h>
#include <stdio.h>

/* The wrappers have no argument to carry this. */
static struct { long count, failing, held, most_held; } heap;

void *__real_malloc(size_t size);
void *__real_calloc(size_t count, size_t size);
void *__real_realloc(void *old, size_t size);
void __real_free(void *old);

static void *counted(void *memory) {
    heap.held += (long)malloc_usable_size(memory);
    heap.most_held = heap.held > heap.most_held ? heap.held : heap.most_held;
    return memory;
}

void *__wrap_malloc(size_t size) {
    return ++heap.count == heap.failing ? NULL : counted(__real_malloc(size));
}

void *__wrap_calloc(size_t count, size_t size) {
    return ++heap.count == heap.failing ? NULL : counted(__real_calloc(count, size));
}

void *__wrap_realloc(void *old, size_t size) {
    if (++heap.count == heap.failing)
        return NULL;
    heap.held -= (long)malloc_usable_size(old);
    return counted(__real_realloc(old, size));
}

void __wrap_free(void *old) {
    heap.held -= (long)malloc_usable_size(old);
    __real_free(old);
}

int __wrap_stc_main(int argc, char **argv, stc_status (*program)(stc_context *ctx)) {
    (void)argc, (void)argv;
    long failures = 0;
    stc_status status;
    do {
        heap.count = 0;
        heap.failing++;
        stc_context *ctx;
        status = stc_context_create(&ctx);
        if (status == STC_OK)
            status = program(ctx);
        stc_context_destroy(ctx);
        failures += status != STC_OK;
        if (heap.held || (status != STC_OK && status != STC_ERROR_MEMORY)) {
            fprintf(stderr, "allocation %ld: status %d, and %ld bytes are left\n", heap.failing,
                    status, heap.held);
            return 1;
        }
    } while (heap.count >= heap.failing);
    printf("%ld %ld\n", failures, heap.most_held);
    return status != STC_OK;
}
