#define _DEFAULT_SOURCE /* for anonymous mappings */

#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { FIRST_CHUNK_SIZE = 8 * 1024, HUGE_PAGE_SIZE = 2 << 20, ALIGNMENT = alignof(double) };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    size_t mapped; /* or 0 if it comes from calloc */
    double data[];
} ArenaChunk;

/* Faults on small pages would take a quarter of a compilation's time. */
static ArenaChunk *map_chunk(size_t size) {
    ArenaChunk *chunk =
        mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (chunk == MAP_FAILED)
        return NULL;
#ifdef MADV_HUGEPAGE
    madvise(chunk, size, MADV_HUGEPAGE);
#endif
    chunk->mapped = size;
    return chunk;
}

static char *add_chunk(Arena *arena, size_t room) {
    size_t size = sizeof(ArenaChunk) + room;
    ArenaChunk *chunk = size >= HUGE_PAGE_SIZE ? map_chunk(size) : calloc(1, size);
    if (!chunk) {
        fputs("stencilc: error: out of memory\n", stderr);
        exit(1);
    }
    chunk->previous = arena->chunks;
    arena->chunks = chunk;
    return (char *)chunk->data;
}

void *arena_alloc(Arena *arena, size_t size) {
    size = (size + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    arena->used += size;
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        if (size > HUGE_PAGE_SIZE / 4)
            return add_chunk(arena, size);
        /* Chunks start small, since a pass takes a new arena for each function. */
        size_t room = arena->used < HUGE_PAGE_SIZE / 4 ? FIRST_CHUNK_SIZE + arena->used
                                                       : 4 * HUGE_PAGE_SIZE - sizeof(ArenaChunk);
        arena->next = add_chunk(arena, room);
        arena->end = arena->next + room;
    }
    arena->next += size;
    return arena->next - size;
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
    void *copy = arena_alloc(arena, size);
    return size ? memcpy(copy, data, size) : copy;
}

void arena_free(Arena *arena) {
    while (arena->chunks) {
        ArenaChunk *chunk = arena->chunks;
        arena->chunks = chunk->previous;
        if (chunk->mapped)
            munmap(chunk, chunk->mapped);
        else
            free(chunk);
    }
    *arena = (Arena){0};
}

void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size) {
    if (count < *capacity)
        return items;
    *capacity = count ? 2 * count : 4;
    void *grown = arena_alloc(arena, (size_t)*capacity * item_size);
    return count ? memcpy(grown, items, (size_t)count * item_size) : grown;
}
