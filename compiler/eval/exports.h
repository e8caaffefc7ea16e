/* Chooses what C can call, and specialises it. */
#ifndef EVAL_EXPORTS_H
#define EVAL_EXPORTS_H

#include "eval/model.h"

/* Notes the types that the file calls or launches a method with. */
void remember_arguments(Evaluator *ev, Method *method, const Args *args);

void export_definitions(Evaluator *ev);

#endif
