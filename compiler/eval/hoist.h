/* --kernels-only: defines the kernels that stand inside host code, without running that code.
 *
 * They see the functions that are defined around them. The variables that they read from there
 * become their last parameters. */
#ifndef EVAL_HOIST_H
#define EVAL_HOIST_H

#include "eval/model.h"

void hoist_kernels(Evaluator *ev, Node *statement);
bool holds_kernel(Node *node);

/* Whether this is a kernel with a `$` that `eval` would fill in. */
bool is_computed_kernel(Node *node);

#endif
