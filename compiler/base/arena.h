/* Memory that is freed all at once, and the growing lists that live in it. */
#ifndef BASE_ARENA_H
#define BASE_ARENA_H

#include <stddef.h>

typedef struct Arena {
    struct ArenaChunk *chunks;
    char *next, *end;
    size_t used; /* bytes handed out, for the limits on a compilation */
} Arena;

/* Returns zeroed memory. Ends the process with a message when there is none. */
void *arena_alloc(Arena *arena, size_t size);
void *arena_copy(Arena *arena, const void *data, size_t size);
void arena_free(Arena *arena);

/* Makes room for one more item in a list, and returns its items. */
void *arena_grow(Arena *arena, void *items, int count, int *capacity, size_t item_size);

#define NEW(arena, Type) ((Type *)arena_alloc(arena, sizeof(Type)))
#define NEW_ARRAY(arena, Type, count) ((Type *)arena_alloc(arena, sizeof(Type) * (size_t)(count)))
#define COUNT_OF(array) ((int)(sizeof(array) / sizeof *(array)))

#define LIST(Type)                                                                                 \
    struct {                                                                                       \
        Type *items;                                                                               \
        int count, capacity;                                                                       \
    }

/* Appends to a LIST. Evaluating `item` must not change the same list. */
#define PUSH(arena, list, item)                                                                    \
    ((list).items =                                                                                \
         arena_grow(arena, (list).items, (list).count, &(list).capacity, sizeof *(list).items),    \
     (list).items[(list).count] = (item), (void)(list).count++)

#endif
