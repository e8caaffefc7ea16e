#include "base/arena.h"

#include <stdalign.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FIRST_CHUNK_SIZE = 8 * 1024, CHUNK_SIZE = 256 * 1024, ALIGNMENT = alignof(double) };

typedef struct ArenaChunk {
    struct ArenaChunk *previous;
    double data[];
} ArenaChunk;

static char *add_chunk(Arena *arena, size_t size) {
    ArenaChunk *chunk = calloc(1, sizeof *chunk + size);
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
    if (size > CHUNK_SIZE / 4)
        return add_chunk(arena, size);
    if (!arena->next || size > (size_t)(arena->end - arena->next)) {
        /* Chunks start small, since a pass takes a new arena for each function. */
        size_t room = arena->used < CHUNK_SIZE ? FIRST_CHUNK_SIZE + arena->used : CHUNK_SIZE;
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
