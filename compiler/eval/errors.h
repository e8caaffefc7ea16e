/* Cutting evaluation short.
 *
 * An error, a `return` and a wish to try again all unwind to the nearest attempt, which deals with
 * the outcome or passes it on. All memory is the arena's, so nothing leaks. */
#ifndef EVAL_ERRORS_H
#define EVAL_ERRORS_H

#include "eval/model.h"

typedef struct Task {
    Value *(*run)(Evaluator *ev, void *data);
    void *data;
} Task;

/* Leaves the place as it was, however the task ends. `result` may be NULL. */
Outcome attempt(Evaluator *ev, Task task, Value **result);
_Noreturn void unwind(Evaluator *ev, Outcome outcome);

/* Reports at the user's code being evaluated, with the chain that led there. */
_Noreturn void fail(Evaluator *ev, const char *format, ...) PRINTF_LIKE(2, 3);
_Noreturn void fail_at(Evaluator *ev, const Node *node, const char *format, ...) PRINTF_LIKE(3, 4);
void warn(Evaluator *ev, const char *format, ...) PRINTF_LIKE(2, 3);

/* For an error that has been reported and has its notes. */
_Noreturn void finish_failure(Evaluator *ev);

/* For a limit that is passed: ends the whole evaluation. */
_Noreturn void give_up(Evaluator *ev, const char *format, ...) PRINTF_LIKE(2, 3);

/* Has an enclosing loop unrolled or call specialised if that may help, and else fails. */
_Noreturn void need_constant(Evaluator *ev, const char *what);

/* Has an array expression run on the host instead, and in any other kernel fails. */
_Noreturn void need_host(Evaluator *ev, const char *what);

/* Counts one step against the limits on time and memory. */
void tick(Evaluator *ev);

bool is_users(const Node *node);

/* A node as the user wrote it, or as it reads if a macro made it. */
const char *quote(Evaluator *ev, const Node *node);

/* A state to go back to, dropping all that was assigned, built and reported since. */
typedef struct Checkpoint {
    Join join;
    int diagnostics, specializations, failures;
} Checkpoint;

Checkpoint checkpoint(Evaluator *ev);
void go_back(Evaluator *ev, const Checkpoint *checkpoint);

/* The first line of the first error since a checkpoint, less its place. */
const char *first_error_since(Evaluator *ev, const Checkpoint *checkpoint);

#endif
