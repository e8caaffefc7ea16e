#define _GNU_SOURCE /* realpath */
#include "driver/path.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40 };

bool starts_with(const char *string, const char *start) {
    return !strncmp(string, start, strlen(start));
}

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

const char *path_name(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

/* From the name's last dot on, or the empty end of the path. */
static const char *path_extension(const char *path) {
    const char *name = path_name(path), *dot = strrchr(name, '.');
    return dot && dot != name ? dot : name + strlen(name);
}

const char *path_stem(Arena *arena, const char *path) {
    return path_with_extension(arena, path_name(path), "");
}

bool has_extension(const char *path, const char *extensions) {
    const char *extension = path_extension(path);
    size_t length = strlen(extension);
    for (const char *at = extensions; length && (at = strstr(at, extension)); at++)
        if (!at[length] || at[length] == ' ')
            return true;
    return false;
}

const char *path_with_extension(Arena *arena, const char *path, const char *extension) {
    return format_text(arena, "%.*s%s", (int)(path_extension(path) - path), path, extension);
}

const char *path_beside(Arena *arena, const char *path, const char *name) {
    return format_text(arena, "%.*s%s", (int)(path_name(path) - path), path, name);
}

const char *path_resolve(Arena *arena, const char *path) {
    char resolved[PATH_MAX];
    return realpath(path, resolved) ? format_text(arena, "%s", resolved) : NULL;
}

const char *path_destination(Arena *arena, const char *path) {
    for (int links = 0; links < MOST_LINKS; links++) {
        char *target = arena_alloc(arena, PATH_MAX + 1);
        if (readlink(path, target, PATH_MAX) < 0) {
            const char *folder = path_resolve(arena, path_beside(arena, path, "."));
            return folder ? format_text(arena, "%s/%s", folder, path_name(path)) : NULL;
        }
        path = *target == '/' ? target : path_beside(arena, path, target);
    }
    errno = ELOOP;
    return NULL;
}

bool is_folder(const char *path) {
    struct stat facts;
    return !stat(path, &facts) && S_ISDIR(facts.st_mode);
}

bool is_same_file(const char *first, const char *second) {
    struct stat a, b;
    return !stat(first, &a) && !stat(second, &b) && S_ISREG(a.st_mode) && a.st_dev == b.st_dev &&
           a.st_ino == b.st_ino;
}

bool is_stream(const char *path) {
    struct stat facts;
    return !strcmp(path, "-") || !strcmp(path, "/dev/stdout") || !strcmp(path, "/dev/stderr") ||
           starts_with(path, "/dev/fd/") || starts_with(path, "/proc/self/fd/") ||
           (!stat(path, &facts) && !S_ISREG(facts.st_mode) && !S_ISDIR(facts.st_mode));
}
