/* File names, and what they name. */
#ifndef DRIVER_PATH_H
#define DRIVER_PATH_H

#include "base/text.h"

#include <stdbool.h>

bool starts_with(const char *string, const char *start);

/* The value of an environment variable, or NULL if it is unset or empty. */
const char *environment_value(const char *name);

/* Of "a/b.stc" these are "b.stc" and "b". */
const char *path_name(const char *path);
const char *path_stem(Arena *arena, const char *path);

/* `extensions` has spaces between them, as in ".c .h". */
bool has_extension(const char *path, const char *extensions);
const char *path_with_extension(Arena *arena, const char *path, const char *extension);

/* The path of `name` in the folder that holds `path`. */
const char *path_beside(Arena *arena, const char *path, const char *name);

/* Absolute and free of links, or NULL if nothing is there. */
const char *path_resolve(Arena *arena, const char *path);

/* Where a write to `path` would land, which need not exist yet. NULL with errno set if nowhere. */
const char *path_destination(Arena *arena, const char *path);

bool is_folder(const char *path);
bool is_same_file(const char *first, const char *second);

/* Whether it is "-", a device, a pipe or an open descriptor: something that cannot be replaced. */
bool is_stream(const char *path);

#endif
