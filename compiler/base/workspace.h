/* What every stage of one compilation shares: memory, names and diagnostics. */
#ifndef BASE_WORKSPACE_H
#define BASE_WORKSPACE_H

#include "base/arena.h"
#include "base/source.h"
#include "base/table.h"
#include "base/text.h"

/* An interned string: equal names are the same pointer. */
typedef const char *Name;

typedef struct Diagnostic {
    bool is_error;
    Span span;
    Text text; /* the message, its excerpt and its notes, ready to print */
} Diagnostic;

/* Starts zeroed, and ends with `arena_free(&workspace.arena)`. */
typedef struct Workspace {
    Arena arena;
    Table names;
    LIST(Diagnostic) diagnostics;
    LIST(const Source *) inputs; /* the user's files that were read, for -MD and the cache */
    bool warnings_are_errors;
    bool last_was_dropped; /* so that its notes are dropped too */
} Workspace;

Name intern(Workspace *workspace, const char *string);
Name intern_bytes(Workspace *workspace, const char *bytes, size_t length);

#endif
