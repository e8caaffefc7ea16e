/* Prints host functions, against <stencilc/program.h>. */
#ifndef EMIT_HOST_H
#define EMIT_HOST_H

#include "emit/unit.h"

/* Writes every function of the module, kernels included, and names them in `unit`. */
void print_functions(Unit *unit);

#endif
