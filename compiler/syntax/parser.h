/* What the scanner, the refiner and the grammar share while one file is parsed. */
#ifndef SYNTAX_PARSER_H
#define SYNTAX_PARSER_H

#include "grammar.tab.h"
#include "syntax/tree.h"

/* Later passes recurse on the tree, so its depth is bounded. */
enum { DEEPEST_TREE = 1000 };

typedef struct Token {
    int kind; /* a TOKEN_ constant, or an ASCII character */
    bool follows_space, follows_newline;
    bool may_be_prefix; /* an operator such as `-` */
    Span span;
    Node *node; /* of a name, a literal or an operator */
} Token;

typedef enum FrameKind {
    FRAME_BLOCK, /* the file, or from a keyword to its `end` */
    FRAME_BRACKETS,
    FRAME_STRING,
    /* These have no closer, and end with whatever ends an expression around them. */
    FRAME_MACRO,     /* `@m a b` */
    FRAME_STATEMENT, /* `return a`, `const a = 1` */
    FRAME_IMPORT,    /* `using A: b`, `export a` */
    FRAME_GENERATOR, /* `for i in a if b`, in brackets */
} FrameKind;

/* A construct that is open, and what spaces, commas and words mean directly inside it. */
typedef struct Frame {
    FrameKind kind;
    int opener;            /* the kind of its first token */
    Span span;             /* of that token */
    int indent;            /* of that token's line */
    int open_conditionals; /* each `?` waits for its `:` */
    bool in_header;        /* between a keyword and its body */
    bool in_index;         /* `end` and `begin` are names */
    bool spaces_separate;
    bool commas_separate; /* if not, they make a tuple */
    bool iterates;        /* commas separate the variables of a `for` */
    bool awaits_in;       /* so the next `in` is `=` */
    bool is_quoted;       /* `:( )` */
    bool starts_statement;
} Frame;

struct Parser {
    Workspace *workspace;
    Arena *arena;
    const Source *source;
    Node *tree;
    Node *spare; /* lists that have served, linked through their first arguments */

    void *scanner;
    char *buffer;

    LIST(Frame) frames;
    Token previous, before_previous; /* as the grammar got them */
    Token held;                      /* scanned, and waiting behind tokens that were inserted */
    bool is_holding;
    bool after_operand;
    bool in_macro_name;
    bool after_docstring;
    int indent; /* of the current line */

    int error_count;
    bool is_lost;     /* no later line can be trusted to start a statement */
    Span runaway;     /* the latest "..." that spans lines, which may lack its closing quote */
    Frame misaligned; /* the latest block whose `end` stood left of its opener */
};

typedef enum ScanMode {
    SCAN_CODE,
    SCAN_AFTER_OPERAND, /* `'` is the adjoint */
    SCAN_AFTER_NAME,    /* and `"` starts a string macro */
    SCAN_PATH,
    SCAN_STRING,
    SCAN_TRIPLE_STRING,
} ScanMode;

/* grammar/scanner.l */
void scanner_start(Parser *parser, int offset);
void scanner_next(Parser *parser, ScanMode mode, Token *token);

/* refine.c */
void refiner_start(Parser *parser, int offset);
Token refine_token(Parser *parser);
bool ends_operand(int kind);
bool continues_block(int kind); /* `end`, `else`, `catch` and the like */

/* errors.c */
void syntax_error(Parser *parser, Span span, const char *format, ...) PRINTF_LIKE(3, 4);
void report_too_deep(Parser *parser, Span span);

/* Reports why the grammar refused the last token. */
void explain_refusal(Parser *parser, bool is_first);

/* Where the next statement after an error surely starts, or -1. */
int find_restart(const Parser *parser);

static inline Frame *innermost_frame(const Parser *parser) {
    return &parser->frames.items[parser->frames.count - 1];
}

#endif
