/* Assignments, declarations and `let`. */
#ifndef EVAL_ASSIGNMENT_H
#define EVAL_ASSIGNMENT_H

#include "eval/model.h"

Value *eval_assignment(Evaluator *ev, Node *node);
Value *eval_declaration(Evaluator *ev, Node *node);
Value *eval_let(Evaluator *ev, Node *node, bool is_wanted);

/* Makes new variables for a parameter or a loop's item, taking tuples apart. */
void bind_target(Evaluator *ev, Node *target, Value *value);

/* `node` with its left side, which is an element, already evaluated. */
Value *assign_element(Evaluator *ev, Node *node, Node *array, Value *collection, Values subscripts);

/* An assignment to a name or anything else, with no regard to the kind of kernel it is in. */
Value *assign_plainly(Evaluator *ev, void *assignment);

#endif
