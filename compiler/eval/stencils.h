/* The meaning of `@inn(A)` and its kin. The standard library writes each in terms of one form,
 * `@at(A, offsets...)`: the element of `A` at the loop index plus those offsets. */
#ifndef EVAL_STENCILS_H
#define EVAL_STENCILS_H

#include "eval/model.h"

Value *form_at(Evaluator *ev, Node *call);
Value *form_within(Evaluator *ev, Node *call);

Value *loop_index(Evaluator *ev, int axis);

/* Gives the names of a `@parallel_indices` kernel the values of the current point. */
void bind_indices(Evaluator *ev);

/* If the node is a call of `@at`, evaluates its array and subscripts and returns true. */
bool eval_stencil_element(Evaluator *ev, Node *node, Value **array, Values *subscripts);
Value *eval_on_the_fly(Evaluator *ev, OnTheFly *array, Values subscripts);

/* Whether this is the body of a `@parallel` kernel, where each statement has its own box. */
bool in_stencil_kernel(const Evaluator *ev);
Value *eval_stencil_statement(Evaluator *ev, Node *assignment);
void refuse_unused_on_the_fly(Evaluator *ev);

#endif
