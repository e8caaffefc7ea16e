/* Finds types for the parameters of an exported function that nothing in the file calls.
 *
 * Each parameter starts as the least that its annotation allows, or as a number. Where evaluation
 * meets a use that needs more, the guess is refined and evaluation starts again. */
#ifndef EVAL_INFERENCE_H
#define EVAL_INFERENCE_H

#include "eval/model.h"

typedef struct Inference Inference;

Inference *inference_new(Evaluator *ev, const Method *method, int dimensions);

/* Makes the arguments as they are guessed now, out of new parameters of the current function. */
Args guessed_arguments(Evaluator *ev, Inference *inference);

/* Whether any type is a guess, and the signature that spells the guesses out. */
bool has_guesses(const Inference *inference);
const char *guessed_signature(Evaluator *ev, const Inference *inference);

/* Each of these tells how a value is used. If that refines a guess, it does not return. */
void infer_integer(Evaluator *ev, Value *value);
void infer_bool(Evaluator *ev, Value *value);
void infer_array(Evaluator *ev, Value *value, int least_rank);
void infer_subscripted(Evaluator *ev, Value *value, Values subscripts, const Value *stored);
void infer_tuple(Evaluator *ev, Value *value, int length);
void infer_field(Evaluator *ev, Value *value, Name field);
void infer_from_failed_call(Evaluator *ev, Value *callee, const Args *args);

#endif
