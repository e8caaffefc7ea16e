/* The executables that `run` has made, found again by a key that holds all they were made from.
 *
 * An entry is one file: the executable, and after it the whole key, which the loader ignores. So
 * one rename adds an entry, and neither a hash collision nor a truncated file passes for a hit.
 * A cache that cannot be used is no error. */
#ifndef DRIVER_CACHE_H
#define DRIVER_CACHE_H

#include "base/text.h"

#include <stdbool.h>

/* NULL if the environment names no place for it. */
const char *cache_folder(Arena *arena);

/* The file of the entry for `key`, or NULL. It begins with `label`, for lists of processes. */
const char *cache_path(const char *label, const Text *key);

bool cache_load(const char *path, const Text *key, Text *executable);

/* Also removes the entries that have gone unused longest, when the cache is too large. */
bool cache_store(const char *path, const Text *key, const Text *executable);

#endif
