/* Tells apart the exports that have one name in the source. */
#ifndef EVAL_EXPORT_NAMES_H
#define EVAL_EXPORT_NAMES_H

#include "eval/model.h"

/* One method with one set of arguments. */
typedef struct Variant {
    const Method *method;
    Values arguments;
    IrExport export;
} Variant;

typedef LIST(Variant) Variants;

/* Adds them to the program's exports, each with the suffix that it needs. */
void add_exports(Evaluator *ev, const Variants *variants);

#endif
