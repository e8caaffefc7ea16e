/* Julia's types: making them, comparing them, and matching them against patterns. */
#ifndef EVAL_TYPES_H
#define EVAL_TYPES_H

#include "eval/model.h"

/* The values that type variables have taken: a variable, its value, and so on. */
typedef Values Solution;

Family *family_new(Evaluator *ev, Name name, Value *super);
Value *make_type(Evaluator *ev, Family *family, Value *const *parameters, int count);
Value *make_type_variable(Evaluator *ev, Name name, Value *bound);
Value *array_type(Evaluator *ev, Value *element, int rank);
IrScalar scalar_of(Evaluator *ev, Value *primitive_type);
Value *type_of(Evaluator *ev, Value *value);

/* `type{parameters...}` */
Value *apply_type(Evaluator *ev, Value *type, Value *const *parameters, int count);
Value *substitute(Evaluator *ev, Value *pattern, const Solution *solution);
Value *solved(const Solution *solution, const Value *variable);

/* The solution that makes `type` out of its family's variables. */
Solution parameters_of(Evaluator *ev, Value *type);

/* Whether `type <: pattern`, for some values of the variables not yet in the solution. */
bool matches(Evaluator *ev, Value *type, Value *pattern, Solution *solution);
bool matches_all(Evaluator *ev, Value *const *types, int count, Value *const *patterns,
                 int pattern_count, Solution *solution);
bool is_subtype(Evaluator *ev, Value *type, Value *super);
bool is_vararg(const Evaluator *ev, const Value *type);

/* A type or other static value as Julia writes it. */
const char *spell(Evaluator *ev, Value *value);

/* What a value is, for a message: "a Float64", "a 2-D array". */
const char *describe(Evaluator *ev, Value *value);

/* Defines the types that the evaluator itself relies on, in the current scope. */
void define_core_types(Evaluator *ev);

#endif
