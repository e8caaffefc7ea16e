/* Which characters Julia takes in names and as operators. */
#ifndef SYNTAX_UNICODE_H
#define SYNTAX_UNICODE_H

#include "base/workspace.h"

#include <stdint.h>

/* The first character of NUL-terminated text, or -1 if it is not UTF-8. */
int32_t code_point_at(const char *text);

bool starts_name(int32_t code_point);

/* Whether a name that has reached `text` takes the next character too. */
bool name_goes_on(const char *text);

/* The token of a binary operator outside ASCII, or 0. */
int wide_operator_kind(int32_t code_point);

/* Interns a name or an operator in NFC, with one spelling for characters that look alike. */
Name intern_normalized(Workspace *workspace, const char *bytes, size_t length);

/* The error for a character that can start no token. */
const char *describe_stray_character(Arena *arena, const char *text);

#endif
