/* The functions that C can call: their names, their header, and the wrappers that check what the
 * caller passes. */
#ifndef EMIT_EXPORTS_H
#define EMIT_EXPORTS_H

#include "emit/unit.h"
#include "ir/marks.h"

typedef struct Entry {
    const char *name; /* in C */
    const char *doc;
    Span span;
    const IrFunction *function;
    int rank; /* of the box that stands for its first parameters, or 0 */
} Entry;

typedef struct Exports {
    LIST(Entry) entries;
    Marks written; /* the arrays whose elements may change */
} Exports;

/* Claims the names. Returns false after reporting those that collide. */
bool plan_exports(Unit *unit, const char *prefix, bool exports_main, Exports *exports);

void print_prototypes(Unit *unit, const Exports *exports);
void print_wrappers(Unit *unit, const Exports *exports);

#endif
