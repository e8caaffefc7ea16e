/* Prints kernels and their launches, against <stencilc/kernel.h>. */
#ifndef EMIT_KERNEL_H
#define EMIT_KERNEL_H

#include "emit/printer.h"

/* The header that a file with these kernels includes, such as "stencilc/kernel.h"; or NULL. */
const char *kernel_header(const IrModule *module);

/* Writes a kernel's sweeps, its tables, and the function that launches it. That one's name is
 * taken from `unit->function_names`, or else claimed and put there. */
void print_kernel(Unit *unit, const IrFunction *kernel);

/* The call for an IR_LAUNCH: an expression of type stc_status, whose error has its place already.
 * `result` is the address that a reduction is written to, such as "&total"; else it is ignored. */
const char *print_launch(Printer *printer, const IrStmt *launch, const char *result);

#endif
