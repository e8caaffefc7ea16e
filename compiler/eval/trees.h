/* Code as data: quoting, and the passage between trees and the values that macros handle. */
#ifndef EVAL_TREES_H
#define EVAL_TREES_H

#include "eval/model.h"

/* A name is a symbol and a literal its value, as in Julia. */
Value *value_of_node(Evaluator *ev, Node *node);
Node *node_of_value(Evaluator *ev, Value *value);
Value *eval_quote(Evaluator *ev, Node *node);

/* A copy whose arguments can be changed. */
Node *copy_node(Evaluator *ev, const Node *node);
Node *name_node(Evaluator *ev, const char *name);

extern const BuiltinEntry tree_builtins[];

#endif
