/* Finds types for the parameters of an exported function that nothing in the file calls.
 *
 * Each parameter starts as the least that its annotation allows, or as a number. Where evaluation
 * meets a use that needs more, the guess is refined and evaluation starts again. */
#ifndef EVAL_INFERENCE_H
#define EVAL_INFERENCE_H

#include "eval/model.h"

typedef struct Inference Inference;

Inference *inference_new(Evaluator *ev, const Method *method);

/* Makes the arguments as they are guessed now, out of new parameters of the current function. */
Args guessed_arguments(Evaluator *ev, Inference *inference);

/* Fails if the uses have left something open that has no usual value. */
void finish_inference(Evaluator *ev, const Inference *inference);

/* The parameters whose types are guesses, as in `A::Matrix{Float64}`; NULL if there are none. */
const char *guessed_annotations(Evaluator *ev, const Inference *inference);

/* Each of these tells how a value is used. If that refines a guess, it does not return. */
void infer_integer(Evaluator *ev, Value *value);
void infer_bool(Evaluator *ev, Value *value);
void infer_compared(Evaluator *ev, Value *a, Value *b);
void infer_length(Evaluator *ev, Value *value);
void infer_size(Evaluator *ev, Value *value, int64_t axis); /* 0 for all axes */
void infer_subscripted(Evaluator *ev, Value *value, Values subscripts, Value *stored);
void infer_tuple(Evaluator *ev, Value *value, int length); /* 0 if it is used as a whole */
void infer_type(Evaluator *ev, Value *value, Value *type); /* if it can be of that type */
void infer_field(Evaluator *ev, Value *value, Name field);
void infer_from_broadcast(Evaluator *ev, const Args *function_and_operands);
void infer_from_failed_call(Evaluator *ev, Value *callee, const Args *args);

#endif
