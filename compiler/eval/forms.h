/* Julia's macros that must see more than the text they are given. */
#ifndef EVAL_FORMS_H
#define EVAL_FORMS_H

#include "eval/model.h"

extern const FormEntry base_forms[];

/* The one argument of a form's call. */
Node *only_argument(Evaluator *ev, Node *call);

/* Has the next run read the environment at compile time for the globals that `node` names. */
void freeze_globals(Evaluator *ev, const Node *node);

#endif
