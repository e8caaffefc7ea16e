/* A poke is a store of one element by host code, with the loads that only it uses: a point source
 * such as `P[i, j] += w[it]`, or a receiver such as `trace[it] = P[i, j]`. Rather than wait for the
 * queue of launches, it joins it as a kernel of one point. */
#ifndef SCHEDULE_POKES_H
#define SCHEDULE_POKES_H

#include "ir/ir.h"

/* For one function. Starts with the first three fields. */
typedef struct Pokes {
    IrModule *module;
    Arena *arena;
    const IrFunction *function;
    bool knows_users;
    Map users; /* from a value to the one store that uses it, or else to these Pokes */
} Pokes;

/* Puts an IF in the place of a store, and returns it; or NULL if the store touches only vectors.
 * Its body launches a new kernel without a plan, and neither branch needs to wait for the queue. */
IrStmt *outline_poke(Pokes *pokes, IrStmt *store);

#endif
