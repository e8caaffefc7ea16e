/* Templates: values with slots in place of some leaves.
 *
 * They carry a value across a boundary of the IR, be it a join, a loop's header or a call. On one
 * side the value is flattened into what fills the slots, and on the other it is rebuilt. */
#ifndef EVAL_TEMPLATES_H
#define EVAL_TEMPLATES_H

#include "eval/model.h"

typedef enum Slots {
    SLOTS_FOR_INVISIBLE, /* leaves that are not known in the current block */
    SLOTS_FOR_DYNAMIC,
    SLOTS_FOR_NUMBERS,   /* also constant numbers, but for Bools */
    SLOTS_FOR_ARGUMENTS, /* also constant strings */
    SLOTS_FOR_VARIABLES, /* all that a variable of the current function can hold, but text */
    SLOTS_FOR_ALL,
} Slots;

Value *make_slot(Evaluator *ev, Value *type, IrType slot);
Value *make_template(Evaluator *ev, Value *value, Slots slots);

/* The least template that covers both, widening numbers; it is `a` itself if that will do. Either
 * may be NULL for an undefined variable. Gives a conflict if there is none. */
Value *unify(Evaluator *ev, Value *a, Value *b);

/* Whether the value fits the template with no conversion. */
bool fits(const Value *template, const Value *value);

/* Appends what fills each slot; NULL where the value has nothing to put there. */
void flatten(Evaluator *ev, Value *template, Value *value, IrValues *leaves);

/* Fills each slot with what `source` makes for it. The slots' names derive from `name`. */
typedef IrValue *SlotSource(Evaluator *ev, IrType type, const char *name, void *data);
Value *rebuild(Evaluator *ev, Value *template, const char *name, SlotSource *source, void *data);

#endif
