/* The text of the standard library, which the build turns into C. */
#ifndef DRIVER_STDLIB_H
#define DRIVER_STDLIB_H

#include "eval/eval.h"

extern const StdlibFile stdlib_files[];
extern const int stdlib_file_count;

#endif
