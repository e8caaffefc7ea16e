/* Definitions of functions, macros and types. */
#ifndef EVAL_DEFINITIONS_H
#define EVAL_DEFINITIONS_H

#include "eval/dispatch.h"

/* Whether the left side of an `=` makes it a function's definition. */
bool is_signature(const Node *node);
bool defines_function(const Node *node);

/* Whether the standard library began it, whatever methods the program has added. */
bool is_librarys(const Function *function);

/* Returns the function, whose last method is the new one. */
Value *define_function(Evaluator *ev, Node *node, const Kernel *kernel);
Value *define_type(Evaluator *ev, Node *node);
Value *define_type_alias(Evaluator *ev, Node *node);

/* Runs a struct's own constructor. */
Value *construct(Evaluator *ev, const Choice *choice, const Args *args);

/* A struct of a type that has all its parameters. The fields are converted as it asks. */
Value *make_struct(Evaluator *ev, Value *type, Value *const *fields);
Value *field_type(Evaluator *ev, Value *type, int position);

Value *eval_type(Evaluator *ev, Node *node);
Value *eval_where(Evaluator *ev, Node *node);
Value *eval_documented(Evaluator *ev, Node *node);

#endif
