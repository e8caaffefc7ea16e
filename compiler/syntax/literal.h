/* The values of numbers, characters and strings. */
#ifndef SYNTAX_LITERAL_H
#define SYNTAX_LITERAL_H

#include "syntax/parser.h"

/* Each takes the span of a whole token, and returns a node even after reporting an error. */
Node *read_number(Parser *parser, Span span);
Node *read_character(Parser *parser, Span span);

/* A BLOCK of a string macro's arguments: the text, and any letters after the closing quote. */
Node *read_raw_string(Parser *parser, Span span);

/* Takes a string's interpolations, between STRING nodes that have only their spans so far. */
Node *finish_string(Parser *parser, Span span, Node *pieces);

#endif
