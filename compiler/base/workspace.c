#include "base/workspace.h"

#include <string.h>

typedef struct {
    const char *bytes;
    size_t length;
} Spelling;

static bool spells(const void *name, const void *key) {
    const Spelling *spelling = key;
    return strlen(name) == spelling->length && !memcmp(name, spelling->bytes, spelling->length);
}

Name intern_bytes(Workspace *workspace, const char *bytes, size_t length) {
    uint64_t hash = hash_bytes(bytes, length);
    char *name = table_find(&workspace->names, hash, spells, &(Spelling){bytes, length});
    if (!name) {
        name = memcpy(arena_alloc(&workspace->arena, length + 1), bytes, length);
        table_add(&workspace->arena, &workspace->names, hash, name);
    }
    return name;
}

Name intern(Workspace *workspace, const char *string) {
    return intern_bytes(workspace, string, strlen(string));
}
