/* The grammar's actions: they give what was parsed the shape that Julia gives it. */
#ifndef SYNTAX_CONSTRUCT_H
#define SYNTAX_CONSTRUCT_H

#include "syntax/parser.h"

/* A node with the arguments up to the first NULL. */
Node *make(Parser *parser, NodeKind kind, Span span, Node *const *arguments);
Node *make_name(Parser *parser, Span span, const char *name);
Node *make_bool_literal(Parser *parser, Span span, bool value);
Node *make_unsupported(Parser *parser, Span span, const char *what);

/* The name or operator that the source spells there, normalised. */
Node *name_at(Parser *parser, Span span);

/* These add to a node from `make`, or to an empty one, and return it. */
Node *extend(Parser *parser, Node *node, Node *argument, Span whole);
Node *splice(Parser *parser, Node *node, const Node *list);

/* `operator` is NULL for `=`. */
Node *make_assignment(Parser *parser, Span span, Node *left, Node *operator, Node * right);
Node *make_unary(Parser *parser, Span span, Node *operator, Node * operand);
Node *make_where(Parser *parser, Span span, Node *left, Span written, Node *variables);
Node *finish_comparison(Node *chain);

/* These use up the grammar's `groups`. `head` is what stands before the brackets, or NULL. */
Node *make_list(Parser *parser, NodeKind kind, Span span, Node *head, Node *groups);
Node *make_array(Parser *parser, Span span, Node *head, Node *groups);
Node *make_parenthesized(Parser *parser, Span span, Node *groups);
Node *make_broadcast_arguments(Parser *parser, Span span, Node *groups);

Node *make_generator(Parser *parser, Span span, Node *body, const Node *clauses);
Node *make_string_macro(Parser *parser, Span span, Node *prefix, Node *contents);
Node *make_definition(Parser *parser, NodeKind kind, Span span, Node *signature, Span written,
                      Node *body);
Node *make_try(Parser *parser, Span span, Node *body, const Node *handler, Node *finally);
Node *make_declaration(Parser *parser, Span span, Node *declaration, Node *declared);

/* Reads `(a; b = 1)` before `->` as parameters, not as a block. */
Node *as_parameter_list(Parser *parser, Node *node);

/* Puts `@` before the last name of a path, and a suffix after it. */
Node *name_macro(Parser *parser, Span span, Node *path, const char *suffix);

Node *attach_docstrings(Parser *parser, Node *block);

#endif
