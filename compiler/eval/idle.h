/* Statements that have no effect, which are nearly always a slip. Evaluation goes on after each. */
#ifndef EVAL_IDLE_H
#define EVAL_IDLE_H

#include "eval/model.h"

/* For a statement whose value is not used: reports it if its form shows that it only computes. */
void refuse_idle_statement(Evaluator *ev, const Node *node);

/* Reports a call or macro that has done nothing but load elements since `before`. */
void refuse_mere_reads(Evaluator *ev, const Node *node, const Join *before);

#endif
