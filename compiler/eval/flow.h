/* Control flow that depends on run-time data.
 *
 * Each path is evaluated in turn from the same variables, and leaves an edge that records what it
 * changed. Where the paths meet, values that differ pass through IR variables. */
#ifndef EVAL_FLOW_H
#define EVAL_FLOW_H

#include "eval/errors.h"

bool in_kernel(const Evaluator *ev);

/* Appends a statement that is blamed on the user's current code. */
IrStmt *emit(Evaluator *ev, IrStmtKind kind, IrValue *const *operands, int count);
_Noreturn void emit_failure(Evaluator *ev, IrValue *format, IrValue *items);
void check_at_run_time(Evaluator *ev, IrValue *condition, const char *message);

/* Evaluates one task or the other. A task without a function gives its `data` as its value. */
Value *branch(Evaluator *ev, IrValue *condition, Task chosen, Task otherwise);

Join join_begin(Evaluator *ev);
void undo_changes(Evaluator *ev, const Join *join);
void add_edge(Evaluator *ev, const Join *join, Value *result, bool is_break);
_Noreturn void jump(Evaluator *ev, const Join *join, Value *result, bool is_break);

/* Runs a task, which may jump to `join`, and goes on from there with the merged result. */
Value *run_to_join(Evaluator *ev, const Join *join, Task task);

/* The edges of a join, with the value that each leaves in each variable that any changed. */
typedef struct Meeting {
    LIST(Edge) edges;
    LIST(Binding *) bindings;
    Change *changes; /* a row per binding */
} Meeting;

/* Takes the join's edges, and undoes their changes. */
Meeting meet(Evaluator *ev, const Join *join);

/* The IR variables that hold the slots of a template, and moving a value in and out of them. */
typedef struct Carrier {
    Value *template;
    Binding *binding; /* whose variables to use again, or NULL */
    LIST(IrVariable *) variables;
    int next;
} Carrier;

Carrier make_carrier(Evaluator *ev, Value *template, Binding *binding);
void store_carried(Evaluator *ev, const Carrier *carrier, Value *value, IrBlock *block);
Value *load_carried(Evaluator *ev, Carrier *carrier);

/* `unify`, keeping where a variable was assigned in case of a conflict. */
Value *unify_assigned(Evaluator *ev, Value *template, Span assigned_at, const Change *change);
Value *make_conflict(Evaluator *ev, Value *a, Value *b, const Span *assignments);

/* Fails if the value is a conflict or comes from an error. `name` may be NULL. */
void refuse_unusable(Evaluator *ev, Value *value, const char *name);

#endif
