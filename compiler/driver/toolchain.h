/* The C compiler and the runtime library, which turn emitted C into machine code. */
#ifndef DRIVER_TOOLCHAIN_H
#define DRIVER_TOOLCHAIN_H

#include "driver/options.h"

typedef struct Toolchain {
    Workspace *workspace;
    const Options *options;
    const char *include_folder, *library;
    Words compilers; /* those present, best first */
} Toolchain;

/* Fills in the rest of `{workspace, options}`, and starts no program. Reports what is missing. */
Status toolchain_find(Toolchain *toolchain);

/* Appends all that decides what `toolchain_compile` makes of a given source. */
void toolchain_describe(const Toolchain *toolchain, Text *text);

/* Makes the options' product with the first compiler that has OpenMP. Reports a failure. */
bool toolchain_compile(const Toolchain *toolchain, const Text *source, Text *binary);

/* Whether a compiler can build a small OpenMP program. What it printed is added to `log`. */
bool has_openmp(const Toolchain *toolchain, const char *compiler, Text *log);

/* The value of a line of /proc/cpuinfo, such as "model name", or "". */
const char *processor_fact(Arena *arena, const char *name);

#define HOW_TO_GET_A_COMPILER                                                                      \
    "on Debian or Ubuntu, `apt install clang libomp-dev` or `apt install gcc` provides one"

#endif
