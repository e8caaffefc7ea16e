/* The syntax of arrays: subscripts, dotted operators, literals and comprehensions. Each becomes a
 * call into the standard library, but for the element of an array of numbers. */
#ifndef EVAL_ARRAYS_H
#define EVAL_ARRAYS_H

#include "eval/model.h"

Value *eval_subscripted(Evaluator *ev, Node *node, bool slices_are_views);
Values eval_subscripts(Evaluator *ev, Node *node, Value *collection);

/* What `end` or `begin` stands for. */
Value *subscript_limit(Evaluator *ev, bool is_end);

/* Calls `function(collection, [stored,] subscripts...)`, with errors naming `subject`. */
Value *call_indexed(Evaluator *ev, const char *function, const Node *subject, Value *collection,
                    Value *stored, Values subscripts);

bool is_broadcast(const Node *node);
Value *eval_broadcast(Evaluator *ev, Node *node);

/* Leaves an array expression uncomputed, and takes slices as views. That is only done if nothing
 * in `whole`, the expression that will consume it, may change an array in the meantime. */
Value *eval_lazily(Evaluator *ev, Node *node, const Node *whole);

Value *eval_array_literal(Evaluator *ev, Node *node);
Value *eval_comprehension(Evaluator *ev, Node *node);

/* The function that a callee names, with any dot before it left out. */
Value *eval_operator(Evaluator *ev, Node *operator);

/* `.+` gives `+`, and any other name NULL. */
const char *undotted(const Node *node);

_Noreturn void fail_no_array(Evaluator *ev, const Node *subject, Value *value);

#endif
