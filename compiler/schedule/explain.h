/* What `stencilc explain` prints: how each kernel runs, and how the launches of each loop are
 * grouped. The module's kernels must have their plans. */
#ifndef SCHEDULE_EXPLAIN_H
#define SCHEDULE_EXPLAIN_H

#include "ir/plan.h"

void explain_module(Text *text, const IrModule *module);

/* The rest is shared by its files. */

/* Explains the loops of a host function that launch kernels. */
/* What ties both ends of an axis together, as a clause that starts with "; ", or else "". */
const char *tie_of_kernel(Arena *arena, const IrFunction *kernel);

/* How an assignment between two views of one array hinders a group, or NULL. They are given by the
 * statements that made them, which may be NULL. */
const char *tie_of_views(Arena *arena, const IrStmt *source, const IrStmt *destination);

void explain_loops(Text *text, Workspace *workspace, const IrFunction *function);

/* Specialisations of one function, or the launches of one line, often differ in nothing shown. */
void add_unless_shown(Text *text, Workspace *workspace, Map *shown, const char *part);

/* "heat.stc:12", or NULL if the site is in no file of the user's. */
const char *line_of(Arena *arena, IrSite site);

/* Each array counts once if it is read, and once if it is written. */
int bytes_per_point(const IrFunction *kernel);

/* Why a kernel cannot wait in the queue, as a clause; or NULL if it can. */
const char *why_it_runs_alone(Arena *arena, const IrFunction *kernel);

#endif
