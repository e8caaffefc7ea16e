/* What `stencilc explain` prints: how each kernel runs, and how the launches of each loop are
 * grouped. The module's kernels must have their plans. */
#ifndef SCHEDULE_EXPLAIN_H
#define SCHEDULE_EXPLAIN_H

#include "ir/plan.h"

void explain_module(Text *text, const IrModule *module);

/* The rest is shared by its two files. */

/* Explains the loops of a host function that launch kernels. */
void explain_loops(Text *text, const IrFunction *function);

/* "heat.stc:12", or NULL if the site is in no file of the user's. */
const char *line_of(Arena *arena, IrSite site);

/* Each array counts once if it is read, and once if it is written. */
int bytes_per_point(const IrFunction *kernel);

/* Why a kernel cannot wait in the queue, as a clause; or NULL if it can. */
const char *why_it_runs_alone(Arena *arena, const IrFunction *kernel);

#endif
