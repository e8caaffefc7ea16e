/* One use of a C compiler, from text in memory to a binary in memory. */
#ifndef DRIVER_COMPILE_H
#define DRIVER_COMPILE_H

#include "driver/options.h"

typedef struct Recipe {
    const char *compiler;
    Words flags, libraries;
    Words users_flags;  /* come last, and so have their way */
    bool is_executable; /* made from generated C, which may then be compiled in parts */
} Recipe;

/* Appends the words of `flags`, which may be NULL. */
void add_flags(Arena *arena, Words *words, const char *flags);

/* The command that compiles and links these files. */
Words whole_command(Arena *arena, const Recipe *recipe, Words inputs, const char *output);

/* What the compiler prints, or why it could not run, is added to `log`. */
bool compile(const Recipe *recipe, const Text *source, Text *binary, Text *log);

#endif
