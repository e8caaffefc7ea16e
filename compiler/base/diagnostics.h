/* Errors, warnings and notes. They are collected, and printed when the compilation ends.
 * Of several errors at one place only the first is kept, and likewise of warnings. */
#ifndef BASE_DIAGNOSTICS_H
#define BASE_DIAGNOSTICS_H

#include "base/workspace.h"

#include <stdio.h>

enum { MOST_ERRORS = 20, MOST_WARNINGS = 100 };

/* One link in the chain of calls, launches and macros that led to a place. */
typedef struct Trace {
    Span span;        /* of the call */
    const char *verb; /* "call to", "launch of", "expansion of" */
    const char *callee;
    const struct Trace *outer;
} Trace;

void report_error(Workspace *workspace, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_warning(Workspace *workspace, Span span, const char *format, ...) PRINTF_LIKE(3, 4);

/* These add to the last error or warning. */
void report_note(Workspace *workspace, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_trace(Workspace *workspace, const Trace *trace);

int error_count(const Workspace *workspace);

/* Prints errors first, since a warning often follows from one. */
void print_diagnostics(const Workspace *workspace, FILE *stream);

/* Finds the candidate nearest to a misspelt name. Starts as `{.wanted = name}`. */
typedef struct Suggestion {
    const char *wanted, *best;
    int distance;
} Suggestion;

void suggestion_consider(Suggestion *suggestion, const char *candidate);

/* "; did you mean `best`?", or "" if nothing was near. */
const char *suggestion_text(Arena *arena, const Suggestion *suggestion);

#endif
