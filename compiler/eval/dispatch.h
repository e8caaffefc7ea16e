/* Signatures, and the choice of a method by the types of all its arguments. */
#ifndef EVAL_DISPATCH_H
#define EVAL_DISPATCH_H

#include "eval/types.h"

typedef struct Choice {
    Method *method;
    Solution solution;
} Choice;

/* The most specific method that fits; fails if there is none. A callee that is no function must
 * also be the first argument. */
Choice choose_method(Evaluator *ev, Value *callee, const Args *args);

/* Splits a signature into parameters, without evaluating their types. */
void read_parameters(Evaluator *ev, Method *method);

/* Evaluates the parameters' types, if that is still to do. */
void prepare_signature(Evaluator *ev, Method *method);

/* The same, but quietly: a method for a type that we lack, such as `CuArray`, just never fits. */
bool is_ready(Evaluator *ev, Method *method);

/* Whether calls that fit `a` all fit `b`. */
bool is_as_specific(Evaluator *ev, const Method *a, const Method *b);

/* For `T` or `T <: Bound` after `where`: its name, and a new variable in the current scope. */
Node *type_variable_name(Evaluator *ev, Node *node);
Value *declare_type_variable(Evaluator *ev, Node *node);

#endif
