/* Other programs. They are started by argument vector, never through a shell. */
#ifndef DRIVER_PROCESS_H
#define DRIVER_PROCESS_H

#include "driver/options.h"

/* The executable file that `name` means on the PATH, or NULL. */
const char *find_program(Arena *arena, const char *name);

/* Runs programs side by side with no input, and returns whether all succeeded. `log` gets all that
 * they print, up to the first that fails. If that could not start, or a signal ended it, the log
 * says so. */
bool run_processes(const Words *commands, int count, Text *log);

/* Becomes the program in the file at `path`, which may be NULL, or else the one whose bytes are in
 * `image`. Returns only on failure, with errno set. */
void become_program(const char *path, const Text *image, Words words);

#endif
