#include "driver/cache.h"

#include "base/table.h"
#include "driver/files.h"
#include "driver/path.h"

#include <dirent.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_BYTES = 256 << 20, LONGEST_LABEL = 64 };

/* Only files named so are ever removed, whatever else the folder holds. */
#define ENTRY_EXTENSION ".stc-run"

const char *cache_folder(Arena *arena) {
    const char *folder = environment_value("STENCILC_CACHE");
    if (folder)
        return folder;
    folder = environment_value("XDG_CACHE_HOME");
    if (folder && *folder == '/')
        return format_text(arena, "%s/stencilc", folder);
    folder = environment_value("HOME");
    return folder ? format_text(arena, "%s/.cache/stencilc", folder) : NULL;
}

const char *cache_path(const char *label, const Text *key) {
    const char *folder = cache_folder(key->arena);
    return folder ? format_text(key->arena, "%s/%.*s-%016" PRIx64 ENTRY_EXTENSION, folder,
                                LONGEST_LABEL, label, hash_bytes(key->bytes, key->length))
                  : NULL;
}

bool cache_load(const char *path, const Text *key, Text *executable) {
    struct stat facts;
    Text entry = {.arena = key->arena};
    /* We run nobody else's file, should the folder be shared. */
    if (lstat(path, &facts) || !S_ISREG(facts.st_mode) || facts.st_uid != geteuid() ||
        !read_file(&entry, path, SIZE_MAX) || entry.length <= key->length ||
        memcmp(entry.bytes + entry.length - key->length, key->bytes, key->length))
        return false;
    utimensat(AT_FDCWD, path, NULL, 0); /* marks it as used */
    *executable = entry;
    return true;
}

typedef struct Entry {
    const char *path;
    off_t size;
    time_t used;
} Entry;

static int newest_first(const void *first, const void *second) {
    const Entry *a = first, *b = second;
    return (a->used < b->used) - (a->used > b->used);
}

static void trim(Arena *arena, const char *newest) {
    DIR *folder = opendir(path_beside(arena, newest, "."));
    if (!folder)
        return;
    LIST(Entry) entries = {0};
    for (const struct dirent *item; (item = readdir(folder));) {
        const char *path = path_beside(arena, newest, item->d_name);
        struct stat facts;
        if (has_extension(path, ENTRY_EXTENSION) && !lstat(path, &facts))
            PUSH(arena, entries, ((Entry){path, facts.st_size, facts.st_mtime}));
    }
    closedir(folder);
    if (entries.count)
        qsort(entries.items, (size_t)entries.count, sizeof(Entry), newest_first);
    off_t total = 0;
    for (int i = 0; i < entries.count; i++) {
        total += entries.items[i].size;
        if (total > MOST_BYTES)
            unlink(entries.items[i].path);
    }
}

static void make_folders_for(Arena *arena, const char *path) {
    for (const char *slash = path; (slash = strchr(slash + 1, '/'));)
        mkdir(format_text(arena, "%.*s", (int)(slash - path), path), 0700);
}

bool cache_store(const char *path, const Text *key, const Text *executable) {
    Text entry = {.arena = key->arena};
    text_append(&entry, executable->bytes, executable->length);
    text_append(&entry, key->bytes, key->length);
    make_folders_for(key->arena, path);
    /* Anything else under this name would be followed or written into. */
    struct stat facts;
    if (!lstat(path, &facts) && !S_ISREG(facts.st_mode))
        return false;
    if (write_outputs(key->arena, &(Output){path, &entry, true}, 1))
        return false;
    trim(key->arena, path);
    return true;
}
