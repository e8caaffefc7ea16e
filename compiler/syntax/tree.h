/* The syntax tree. It has the shape of Julia's `Expr` less its line-number nodes, because users'
 * macros take trees apart and build them. `a + b + c` is one call with three operands. */
#ifndef SYNTAX_TREE_H
#define SYNTAX_TREE_H

#include "base/workspace.h"

#include <stdint.h>

/* X(constant, Julia's head). Examples show the arguments where they are not obvious. */
#define NODE_HEADS(X)                                                                              \
    X(CALL, "call")             /* f, [parameters], arguments; also operators and `a:b:c` */       \
    X(PARAMETERS, "parameters") /* what follows `;` in brackets */                                 \
    X(KW, "kw")                 /* `a=1` in a call or after `;`; in a tuple it is ASSIGN */        \
    X(MACROCALL, "macrocall")   /* the name `@m` or the DOT `M.@m`, then arguments */              \
    X(DOT, ".")                 /* `a.b`: a, QUOTED b. `f.(x)`: f, TUPLE. In imports: names */     \
    X(REF, "ref")               /* `end` and `begin` inside are names */                           \
    X(CURLY, "curly")                                                                              \
    X(TUPLE, "tuple")                                                                              \
    X(VECT, "vect")                                                                                \
    X(HCAT, "hcat")                                                                                \
    X(VCAT, "vcat")                                                                                \
    X(ROW, "row")                                                                                  \
    X(TYPED_HCAT, "typed_hcat")                                                                    \
    X(TYPED_VCAT, "typed_vcat")                                                                    \
    X(BRACES, "braces")                                                                            \
    X(COMPREHENSION, "comprehension")                                                              \
    X(TYPED_COMPREHENSION, "typed_comprehension")                                                  \
    X(GENERATOR, "generator") /* body, then `i = range`... or one FILTER */                        \
    X(FILTER, "filter")       /* condition, `i = range`... */                                      \
    X(FLATTEN, "flatten")                                                                          \
    X(INTERPOLATED, "string")                                                                      \
    X(ASSIGN, "=")                                                                                 \
    X(UPDATE, "op=") /* `a += b`, `a .= b`, `a .+= b`: Julia's head is in `name` */                \
    X(AND, "&&")                                                                                   \
    X(OR, "||")                                                                                    \
    X(DOT_AND, ".&&")                                                                              \
    X(DOT_OR, ".||")                                                                               \
    X(COMPARISON, "comparison") /* a chain of two or more: a, <, b, <=, c */                       \
    X(TYPED, "::")              /* value, type; or the type alone */                               \
    X(SUBTYPE, "<:")                                                                               \
    X(SUPERTYPE, ">:")                                                                             \
    X(WHERE, "where")                                                                              \
    X(SPLAT, "...")                                                                                \
    X(ADJOINT, "'")                                                                                \
    X(ARROW, "->")                                                                                 \
    X(QUOTE, "quote")                                                                              \
    X(DOLLAR, "$")                                                                                 \
    X(ESCAPE, "escape") /* made by `esc` alone */                                                  \
    X(BLOCK, "block")                                                                              \
    X(IF, "if")   /* also `?:`; an `elseif` is an IF in the third place */                         \
    X(FOR, "for") /* `i = range` or a BLOCK of them, body; `in` and `∈` become `=` */            \
    X(WHILE, "while")                                                                              \
    X(LET, "let") /* a BLOCK of bindings, body */                                                  \
    X(DO, "do")   /* call, ARROW with a TUPLE of parameters */                                     \
    X(BREAK, "break")                                                                              \
    X(CONTINUE, "continue")                                                                        \
    X(RETURN, "return") /* no argument for a bare `return` */                                      \
    X(TRY, "try")                                                                                  \
    X(FUNCTION, "function")                                                                        \
    X(MACRO, "macro")                                                                              \
    X(STRUCT, "struct") /* BOOL is-mutable, name, BLOCK of fields */                               \
    X(ABSTRACT, "abstract")                                                                        \
    X(PRIMITIVE, "primitive")                                                                      \
    X(MODULE, "module") /* BOOL, name, BLOCK */                                                    \
    X(CONST, "const")                                                                              \
    X(GLOBAL, "global")                                                                            \
    X(LOCAL, "local")                                                                              \
    X(USING, "using") /* DOT paths, or one SELECTION; a leading `.` in a path is the name `.` */   \
    X(IMPORT, "import")                                                                            \
    X(SELECTION, ":") /* `A.B: x, y`: the paths A.B, x and y */                                    \
    X(AS, "as")                                                                                    \
    X(EXPORT, "export")                                                                            \
    X(DOC, "doc")                 /* a docstring and the statement under it */                     \
    X(UNSUPPORTED, "unsupported") /* syntax that we only refuse; `name` says what it is */

typedef enum NodeKind {
    NODE_NAME, /* also an operator (`+`, `.+`), a macro (`@m`), and `nothing` */
    NODE_INT,
    NODE_UNSIGNED, /* `0x1f`; `width` is its size in bits */
    NODE_FLOAT,
    NODE_FLOAT32,
    NODE_BOOL,
    NODE_CHAR,
    NODE_STRING,
    NODE_QUOTED, /* `:name`, Julia's QuoteNode; its argument is the name, or `$b` in `a.$b` */
    NODE_VALUE,  /* any other value that a macro put in a tree */
#define X(constant, head) NODE_##constant,
    NODE_HEADS(X)
#undef X
        NODE_KIND_COUNT
} NodeKind;

typedef struct Node {
    NodeKind kind;
    int count;
    struct Node **args;
    Span span; /* a call's covers all of it, and its first argument's the name or operator */
    union {
        struct {
            Name name;
            const struct Expansion *expansion; /* of the hygienic macro that wrote this name */
        };
        struct {
            int64_t integer; /* also a Bool, and a Char's code point */
            int width;
        };
        double real;
        struct {
            const char *bytes; /* with escapes resolved, and a NUL after them */
            int length;
        } string;
        const struct Value *value;
    };
} Node;

/* A node whose `count` arguments are still NULL. */
Node *node_new(Arena *arena, NodeKind kind, Span span, int count);

/* Julia's head of a node with arguments, and the reverse; NODE_KIND_COUNT if there is none. */
const char *node_head(const Node *node);
NodeKind node_kind_of_head(const char *head);

/* Writes a tree as an S-expression, such as `(call + a 1)`. */
void node_dump(Text *text, const Node *node);

/* Writes a tree as Julia source, as `string(expression)` does there. */
void node_unparse(Text *text, const Node *node);

#endif
