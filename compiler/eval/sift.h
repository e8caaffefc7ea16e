/* --kernels-only: takes from a file what its kernels need, and passes over the rest.
 *
 * Each statement at top level is tried. One that fails says nothing, but what it would have defined
 * holds the reason, for a kernel that turns out to need it. */
#ifndef EVAL_SIFT_H
#define EVAL_SIFT_H

#include "eval/errors.h"

void begin_sifting(Evaluator *ev);
void sift_statement(Evaluator *ev, Node *node);
void end_sifting(Evaluator *ev);

/* Runs a task without a word. If it fails, undoes it and returns its first error; else NULL. */
const char *try_quietly(Evaluator *ev, Task task, Value **result);

/* A warning that waits for the end, past the statements around it whose diagnostics are dropped. */
void warn_after_sifting(Evaluator *ev, const Node *node, const char *text);

/* The arms of an `if`, `&&` or `||` that may run, with or without `@static`. A condition that is
 * not known leaves several. Returns false for any other statement. */
bool find_live_arms(Evaluator *ev, Node *node, Nodes *arms);

/* If this is `@init_parallel_stencil`, takes from it what is known and returns true. */
bool sift_initialization(Evaluator *ev, Node *node);
bool is_initialization(const Node *node);

/* Whether the node calls this macro, of whichever module. */
bool calls_macro(const Node *node, const char *name);

/* What a statement defines, inside its docstring and macros. */
Node *unwrapped(Node *node);

/* Drops the types that the file does not define from the annotations of kernels, and of functions
 * that need none to choose a method. */
void forget_unknown_types(Evaluator *ev);
void warn_of_unknown_types(Evaluator *ev); /* in the methods that were used */

#endif
