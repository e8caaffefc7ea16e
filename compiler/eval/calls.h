/* Calls: evaluating arguments, and running the method that they select. */
#ifndef EVAL_CALLS_H
#define EVAL_CALLS_H

#include "eval/dispatch.h"

/* `first`, if not NULL, comes before the written arguments. */
Value *eval_call(Evaluator *ev, Node *node, Value *first);
Value *eval_do(Evaluator *ev, Node *node);
Args eval_arguments(Evaluator *ev, Node *call, bool lazily);

/* Adds `name=value`, `name` and `others...` to a named tuple, which may be NULL. */
Value *eval_keywords(Evaluator *ev, Value *record, Node *const *nodes, int count);

Value *call(Evaluator *ev, Value *callee, const Args *args);

/* Evaluates a method in place. A kernel has a `runner` for its body; others give NULL. */
Value *run_method(Evaluator *ev, const Choice *choice, const Args *args, BodyRunner *runner);

Value *base_value(Evaluator *ev, const char *name);
Value *convert_value(Evaluator *ev, Value *type, Value *value);

/* Whether the text of a function shows that it changes nothing. */
bool is_pure(Evaluator *ev, const Value *function);

#define CALL(ev, callee, ...) call_with(ev, callee, (Value *[]){__VA_ARGS__, NULL})
#define CALL_BASE(ev, name, ...) CALL(ev, base_value(ev, name), __VA_ARGS__)
Value *call_with(Evaluator *ev, Value *callee, Value **arguments_then_null);

#endif
