/* The parts of `simplify_module`. Each returns whether it changed anything. */
#ifndef TRANSFORM_TIDY_H
#define TRANSFORM_TIDY_H

#include "ir/build.h"

/* Drops needless jumps, scopes and branches, and what is never reached. */
bool tidy_control(IrModule *module, IrFunction *function);

/* Drops what no effect or export depends on, parameters and results included. */
bool remove_unused(IrModule *module);

/* Makes all calls of functions that do the same go to one of them. */
void merge_twins(IrModule *module);

#endif
