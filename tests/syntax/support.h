/* What the parser's tests share. */
#ifndef TESTS_SYNTAX_SUPPORT_H
#define TESTS_SYNTAX_SUPPORT_H

#include "syntax/syntax.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <string.h>

#include <cmocka.h>

Node *parse_text(Workspace *workspace, const char *text);

/* The statements' S-expressions, or else a line `LINE:COLUMN message` for each error. */
const char *outcome(Workspace *workspace, const char *text);

#endif
