#define _DEFAULT_SOURCE /* for MAP_ANONYMOUS, madvise */
#include "core/buffer.h"

#include <stdlib.h>
#include <sys/mman.h>

#if defined(__has_feature)
#if __has_feature(address_sanitizer)
#define HAS_ADDRESS_SANITIZER
#endif
#endif
#if defined(__SANITIZE_ADDRESS__) || defined(HAS_ADDRESS_SANITIZER)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(start, size) ((void)(start), (void)(size))
#endif

enum {
    LINE = 64,
    PAGE = 4096,
    HUGE_PAGE = 2 << 20,
    SMALLEST_STAGGERED = 16 << 10,
    /* Below this the heap is the better pool: it hands back memory that is still in the cache. */
    SMALLEST_MAPPED = 2 * HUGE_PAGE,
    /* Arrays that start at the same place in a page, or in a huge one, compete for cache sets and
     * stall loads behind unrelated stores. 25/64 is near the golden section, so any few successive
     * arrays are spread evenly over a page. */
    STAGGER = PAGE + 25 * LINE,
    STAGGER_PERIOD = 32
};

static size_t next_offset(stc_context *ctx) {
    return (size_t)(ctx->large_array_count++ % STAGGER_PERIOD) * STAGGER;
}

/* Puts the data in a block with room to spare, at `offset` from a multiple of `alignment`. */
static void place(stc_buffer *buffer, char *block, size_t spare, size_t alignment, size_t offset) {
    size_t before = (0 - (uintptr_t)block) % alignment + offset;
    buffer->data = block + before;
    ASAN_POISON_MEMORY_REGION(block, before);
    ASAN_POISON_MEMORY_REGION(buffer->data + buffer->size, spare - before);
}

static stc_buffer *allocate(size_t size, size_t alignment, size_t offset) {
    size_t spare = alignment + offset;
    stc_buffer *buffer = calloc(1, sizeof *buffer + spare + size);
    if (buffer) {
        buffer->size = size;
        place(buffer, (char *)(buffer + 1), spare, alignment, offset);
    }
    return buffer;
}

/* The header lies elsewhere, so that the threads that use the pages are the first to touch them. */
static stc_buffer *map(size_t size, size_t offset) {
    stc_buffer *buffer = calloc(1, sizeof *buffer);
    if (!buffer)
        return NULL;
    size_t spare = HUGE_PAGE + offset;
    buffer->size = size;
    buffer->mapping_size = spare + size;
    buffer->mapping = mmap(NULL, buffer->mapping_size, PROT_READ | PROT_WRITE,
                           MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (buffer->mapping == MAP_FAILED) {
        free(buffer);
        return NULL;
    }
    place(buffer, buffer->mapping, spare, HUGE_PAGE, offset);
#ifdef MADV_HUGEPAGE
    /* Only advice. It stops at the data's end, lest a partly used huge page cost its whole size. */
    madvise(buffer->data - offset, offset + size, MADV_HUGEPAGE);
#endif
    return buffer;
}

stc_buffer *stc_buffer_new(stc_context *ctx, size_t size) {
    stc_buffer *buffer;
    if (size < SMALLEST_STAGGERED)
        buffer = allocate(size, LINE, 0);
    else if (size < SMALLEST_MAPPED)
        buffer = allocate(size, PAGE, next_offset(ctx) % PAGE);
    else
        buffer = map(size, next_offset(ctx));
    if (buffer)
        atomic_init(&buffer->references, 1);
    return buffer;
}

stc_buffer *stc_buffer_retain(stc_buffer *buffer) {
    if (buffer)
        atomic_fetch_add_explicit(&buffer->references, 1, memory_order_relaxed);
    return buffer;
}

void stc_buffer_release(stc_buffer *buffer) {
    if (!buffer || atomic_fetch_sub_explicit(&buffer->references, 1, memory_order_acq_rel) > 1)
        return;
    if (buffer->mapping) {
        ASAN_UNPOISON_MEMORY_REGION(buffer->mapping, buffer->mapping_size);
        munmap(buffer->mapping, buffer->mapping_size);
    }
    free(buffer);
}
