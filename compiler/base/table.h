/* Hash tables: a set with the caller's equality, and a map keyed by address.
 * Neither can be iterated, so no output depends on where things lie in memory. */
#ifndef BASE_TABLE_H
#define BASE_TABLE_H

#include "base/arena.h"

#include <stdbool.h>
#include <stdint.h>

typedef struct Table {
    struct TableSlot *slots;
    size_t count, capacity;
} Table;

uint64_t hash_mix(uint64_t hash, uint64_t word);
uint64_t hash_bytes(const void *bytes, size_t length);

/* Returns the item with this hash for which `matches(item, key)` holds, or NULL. */
void *table_find(const Table *table, uint64_t hash, bool (*matches)(const void *, const void *),
                 const void *key);
void table_add(Arena *arena, Table *table, uint64_t hash, void *item);

typedef struct Map {
    Table table;
} Map;

void *map_get(const Map *map, const void *key);
void map_put(Arena *arena, Map *map, const void *key, void *value);

#endif
