/* Guesses at the types of a method's parameters: what their annotations leave open.
 *
 * Parameters that share a `where` variable share one guess. A change to the guesses is tentative
 * until it is kept, which it only is if they still fit the method's signature. */
#ifndef EVAL_GUESSES_H
#define EVAL_GUESSES_H

#include "eval/types.h"

enum { MOST_GUESSED_ITEMS = 64 };

typedef enum Shape {
    GUESS_SCALAR,
    GUESS_ARRAY,
    GUESS_TUPLE,
    GUESS_RECORD,   /* a named tuple */
    GUESS_STRUCT,   /* `type` has a variable for each parameter that is open */
    GUESS_CELL,     /* a static array of `each`, with `count` axes whose extents are `parts` */
    GUESS_CONSTANT, /* `type` is the value itself */
    GUESS_TYPE,     /* the type of `each`, as a value */
    GUESS_UNKNOWN,  /* something of the abstract `type` */
    GUESS_COUNT,    /* a rank or a length */
} Shape;

/* What the subscripts of an array have shown so far. The first two would suit a tuple too. */
typedef enum Subscripts { ALL_CONSTANT, SAME_AT_ALL_POINTS, ONLY_FOR_ARRAYS } Subscripts;

typedef struct Guess {
    Shape shape;
    Value *type;
    bool is_open; /* nothing has settled this scalar, the fields of this record, or this count */
    int depth;
    struct Guess *count;
    struct Guess *each; /* an array's element, or every item of a tuple whose items are alike */
    LIST(struct Guess *) parts;
    LIST(Name) names; /* NULL for a field that no use has named yet */
    Value *rest;      /* the annotation of the items or fields that are still to come */
    Subscripts subscripts;
    int least, usual; /* an open count is the larger of these, and any other is `least` */
} Guess;

typedef struct GuessEdit {
    Guess *guess;
    Guess before;
} GuessEdit;

typedef struct Guesses {
    Evaluator *ev;
    const Method *method;
    Value *number;
    int indices, dimensions; /* of the kernel, and the usual rank of an array */
    LIST(Guess *) roots;     /* one for each parameter, and then for each keyword of a kernel */
    Map shared;              /* by type variable */
    LIST(GuessEdit) edits;   /* the tentative ones */
} Guesses;

Guesses *guesses_new(Evaluator *ev, const Method *method);
const Parameter *guessed_parameter(const Guesses *guesses, int position);

int usual_length(const Guesses *guesses); /* of a tuple */
int count_of(const Guess *count);
int cell_length(const Guess *cell);
bool is_any_cell(const Family *family); /* a cell as long as the caller makes it */
Guess *count_new(Guesses *guesses, int usual);
Guess *item_of(Guesses *guesses, Guess *tuple, int position);
Value *guessed_type(Guesses *guesses, Guess *guess);

/* Each change starts with this, which returns its argument. */
Guess *edit(Guesses *guesses, Guess *guess);

void become_scalar(Guesses *guesses, Guess *guess, Value *type);
void become_array(Guesses *guesses, Guess *guess, Subscripts subscripts);
void become_tuple(Guesses *guesses, Guess *guess, int usual);
void become_record(Guesses *guesses, Guess *guess);
void become_cell(Guesses *guesses, Guess *guess);
void add_field(Guesses *guesses, Guess *record, Name name);
bool fix_count(Guesses *guesses, Guess *count, int64_t value);

/* Makes the least change after which the guess is of this type. If there is none, returns false
 * and leaves edits to drop. */
bool narrow(Guesses *guesses, Guess *guess, Value *pattern);

/* Gives each variable a twin, so that one use of a signature is apart from the next. */
Solution fresh_variables(Evaluator *ev, const Values *variables);

/* `keep_edits` drops them and returns false if the guesses no longer fit the signature. */
bool keep_edits(Guesses *guesses);
void drop_edits(Guesses *guesses, int kept);

#endif
