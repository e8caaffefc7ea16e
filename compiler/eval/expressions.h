/* Evaluates a tree of any kind. */
#ifndef EVAL_EXPRESSIONS_H
#define EVAL_EXPRESSIONS_H

#include "eval/errors.h"

/* For a value that is only passed on, as a function's result is: it may be unusable. */
Value *eval(Evaluator *ev, Node *node);

/* For a value to keep in a variable: it may be one that is `nothing` on some paths. */
Value *eval_to_keep(Evaluator *ev, Node *node);

/* For a value to compute with. */
Value *eval_value(Evaluator *ev, Node *node);
Value *usable(Evaluator *ev, Value *value);
IrValue *eval_condition(Evaluator *ev, Node *node);

/* For its effects alone. */
void execute(Evaluator *ev, Node *node);

/* Goes on after an error in the user's statement, so that one run finds several. */
void execute_statement(Evaluator *ev, Node *node);

/* Evaluates the nodes in turn, spreading out `x...`. */
void eval_items(Evaluator *ev, Node *const *nodes, int count, Values *items);
void spread(Evaluator *ev, Value *collection, Values *items);

Value *get_property(Evaluator *ev, Value *owner, Name name);
Name property_name(Evaluator *ev, Node *dot);

Task eval_task(Node *node);
Task execute_task(Node *node);

/* Makes `node` the code to blame, if it is the user's. */
void blame(Evaluator *ev, const Node *node);
void push_trace(Evaluator *ev, const char *verb, const char *callee);

#endif
