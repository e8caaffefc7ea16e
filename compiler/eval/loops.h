/* `for` and `while`: unrolled, or kept as IR loops whose changing values are carried in variables.
 */
#ifndef EVAL_LOOPS_H
#define EVAL_LOOPS_H

#include "eval/model.h"

Value *eval_for(Evaluator *ev, Node *node);
Value *eval_while(Evaluator *ev, Node *node);

#endif
