/* Expands macros: runs their bodies at compile time, and keeps their names apart from the caller's.
 */
#ifndef EVAL_MACROS_H
#define EVAL_MACROS_H

#include "eval/model.h"

Value *eval_macro_call(Evaluator *ev, Node *call, bool is_wanted);

/* Expands until the node is no macro call, or the call of a form. It adds to the current place's
 * trace, so the caller saves and restores that. */
Node *expand_outermost(Evaluator *ev, Node *node);

/* The form that a node calls, or NULL. */
Form *form_of(Evaluator *ev, Node *node);

/* `@generated`, and the code of such a method for the arguments that are in scope. */
Value *form_generated(Evaluator *ev, Node *call);
Node *generate_body(Evaluator *ev, const Method *method);

#endif
