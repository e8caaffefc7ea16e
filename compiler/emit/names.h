/* Turns the user's names into C identifiers that are legal, unreserved and not in use. */
#ifndef EMIT_NAMES_H
#define EMIT_NAMES_H

#include "base/workspace.h"

/* Starts as `Names names = {.workspace = workspace}`. */
typedef struct Names {
    Workspace *workspace;
    Map entries;
    LIST(struct NameEntry *) claimed;
} Names;

/* Only ASCII letters, digits and underscores: `∇τ!` gives `nabla_tau`. May start with a digit. */
const char *transliterate(Arena *arena, const char *name);

/* Whether C, C++, their libraries or our runtime may have a use for an identifier. */
bool is_reserved_name(Names *names, const char *identifier);

/* An identifier near to `wanted`, which is any text, or NULL for a temporary. It stays in use
 * until the scope that it was claimed in is left. */
const char *names_claim(Names *names, const char *wanted);

int names_enter(const Names *names);
void names_leave(Names *names, int scope);

#endif
