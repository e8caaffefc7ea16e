/* Makes an entry point's arguments out of the guesses, and finds the guess behind a value. */
#ifndef EVAL_ARGUMENTS_H
#define EVAL_ARGUMENTS_H

#include "eval/guesses.h"

/* An argument, or an item, field or element of one. Several may have the same guess. */
typedef struct Part {
    Guess *guess;
    Value *type;
    const char *name;          /* as the user would write it, such as `V.x` */
    struct Part *whole;        /* NULL for an argument */
    LIST(struct Part *) parts; /* of an array, its element */
} Part;

typedef LIST(Part *) Parts;

typedef struct Arguments {
    const Activation *activation;
    Parts roots;
    Map leaves; /* by the parameter of the IR function */
    Args args;
} Arguments;

/* Adds a parameter to the current function for each number and array. */
void make_arguments(Guesses *guesses, Arguments *arguments);

/* These give NULL for what is computed. Calls that only pass a value on are seen through. */
Part *part_of_leaf(const Arguments *arguments, const Activation *activation, const IrValue *leaf);
Part *part_of_value(const Arguments *arguments, const Activation *activation, const Value *value);

const Part *root_of(const Part *part);

#endif
