/* What the files of the inference share. */
#ifndef EVAL_INFERRING_H
#define EVAL_INFERRING_H

#include "eval/arguments.h"
#include "eval/inference.h"

enum { DEEPEST_PATTERN = 6 };

struct Inference {
    Guesses *guesses;
    Arguments arguments;
};

bool is_inferring(const Evaluator *ev);

/* NULL for what is computed. The tests below take that too. */
Part *guessed_part(const Evaluator *ev, const Value *value);

static inline bool has_shape(const Part *part, Shape shape) {
    return part && part->guess->shape == shape;
}

static inline bool is_open_scalar(const Part *part) {
    return has_shape(part, GUESS_SCALAR) && part->guess->is_open;
}

bool is_open_cell(const Part *part);

/* Edits the guesses of the floats that a value is computed from. Returns whether there are any. */
bool make_sources_integers(Evaluator *ev, const IrValue *value);

/* Has the vector that holds this item become a tuple, unless its subscripts vary by point. */
void prefer_tuple_of(Evaluator *ev, const Part *item);

/* The open tuple or record of this length that a number was computed from an item of. A length of
 * 0 asks for a tuple whose length is only a usual one. */
const Part *container_behind(Evaluator *ev, const IrValue *value, int length, int depth);

/* What a tuple was mapped or broadcast from, and so has its length and names. */
const Part *source_of(Evaluator *ev, const Value *mapped);

bool has_changed(Inference *inference);

/* Starts again if the edits are sound and change a type. */
void conclude(Evaluator *ev);

_Noreturn void ask_for_annotation(Evaluator *ev, const Part *part, const char *use,
                                  const char *example);

#endif
