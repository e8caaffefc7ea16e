/* Stands between the scanner and the grammar. In Julia the meaning of a space, a line break, a
 * comma, a colon or `end` depends on what is open around it. The refiner keeps a stack of open
 * constructs and gives each meaning its own token, which leaves a grammar that is LALR(1).
 *
 * For each raw token it first asks whether another must be inserted before it, holding the raw one
 * back if so, and then what the token itself is. */
#include "syntax/construct.h"
#include "syntax/parser.h"
#include "syntax/unicode.h"

#include <string.h>

enum { NO_TOKEN = -1 };

static const char *text_after(const Token *token) {
    return token->span.source->text + token->span.end;
}

static const char *next_visible(const Token *token) {
    return text_after(token) + strspn(text_after(token), " \t");
}

static bool is_among(char byte, const char *set) {
    return !byte || strchr(set, byte);
}

static bool starts_with_word(const char *text, const char *word) {
    return !strncmp(text, word, strlen(word)) && !name_goes_on(text + strlen(word));
}

static bool precedes_space(const Token *token) {
    return is_among(*text_after(token), " \t\r\n#") || !strncmp(text_after(token), "\u00a0", 2);
}

static bool is_spelt(const Token *token, const char *spelling) {
    return token->node && token->node->kind == NODE_NAME && !strcmp(token->node->name, spelling);
}

static bool is_word(const Token *token) {
    char first = token->span.source->text[token->span.begin];
    return first >= 'a' && first <= 'z' && token->kind != TOKEN_STRING_TEXT;
}

static bool is_operator(int kind) {
    switch (kind) {
    case '=':
    case '~':
    case '?':
    case ':':
    case '+':
    case '*':
    case '.':
    case '$': return true;
    default: return kind >= TOKEN_BELOW_ALL && kind != TOKEN_WHERE;
    }
}

bool continues_block(int kind) {
    return kind == TOKEN_END || kind == TOKEN_ELSE || kind == TOKEN_ELSEIF || kind == TOKEN_CATCH ||
           kind == TOKEN_FINALLY;
}

static bool ends_expression(int kind) {
    return kind == ';' || kind == ')' || kind == ']' || kind == '}' || kind == TOKEN_END_OF_FILE ||
           continues_block(kind);
}

/* Whether a token can only be the start of an operand. */
static bool starts_operand(int kind) {
    switch (kind) {
    case '(':
    case '[':
    case '{':
    case '@':
    case '$':
    case TOKEN_UNARY: return true;
    case TOKEN_RAW_STRING:
    case TOKEN_DO: return false;
    default: return kind >= TOKEN_NAME && kind <= TOKEN_WHILE && !continues_block(kind);
    }
}

bool ends_operand(int kind) {
    switch (kind) {
    case ')':
    case ']':
    case '}':
    case '\'':
    case TOKEN_NAME:
    case TOKEN_NUMBER:
    case TOKEN_LITERAL:
    case TOKEN_RAW_STRING:
    case TOKEN_STRING_CLOSE:
    case TOKEN_SPLAT:
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
    case TOKEN_END:
    case TOKEN_CLOSE: return true;
    default: return false;
    }
}

static bool at_statement_start(const Parser *parser) {
    int kind = parser->previous.kind;
    return innermost_frame(parser)->kind == FRAME_BLOCK &&
           (kind == ';' || kind == TOKEN_BEGIN || kind == TOKEN_QUOTE);
}

static int refuse(Parser *parser, const Token *token, const char *message) {
    syntax_error(parser, token->span, "%s", message);
    return TOKEN_GRAMMAR_error;
}

static Frame *open_frame(Parser *parser, FrameKind kind, const Token *token) {
    Frame frame = {kind, token->kind, token->span, parser->indent,
                   .in_index = kind != FRAME_BLOCK && innermost_frame(parser)->in_index};
    PUSH(parser->arena, parser->frames, frame);
    return innermost_frame(parser);
}

static void close_frame(Parser *parser) {
    parser->frames.count--;
}

static void end_header(Frame *frame) {
    frame->in_header = frame->spaces_separate = frame->commas_separate = false;
    frame->iterates = frame->awaits_in = false;
}

static int as_name(Parser *parser, Token *token) {
    token->node = name_at(parser, token->span);
    return TOKEN_NAME;
}

/* ---- Scanning ---- */

static ScanMode scan_mode(const Parser *parser) {
    const Frame *frame = innermost_frame(parser);
    if (frame->kind == FRAME_STRING)
        return frame->span.end - frame->span.begin == 1 ? SCAN_STRING : SCAN_TRIPLE_STRING;
    if (frame->kind == FRAME_IMPORT) {
        bool wants_module = frame->opener == TOKEN_IMPORT && !frame->in_header;
        return wants_module || parser->after_operand ? SCAN_PATH : SCAN_CODE;
    }
    if (!parser->after_operand)
        return SCAN_CODE;
    return parser->previous.kind == TOKEN_NAME ? SCAN_AFTER_NAME : SCAN_AFTER_OPERAND;
}

static bool newline_matters(const Parser *parser) {
    FrameKind kind = innermost_frame(parser)->kind;
    if (parser->in_macro_name)
        return true;
    if (kind == FRAME_BRACKETS || kind == FRAME_GENERATOR)
        return false;
    int previous = parser->previous.kind;
    return parser->after_operand || previous == TOKEN_RETURN || previous == TOKEN_LET ||
           previous == TOKEN_DO || previous == TOKEN_CATCH || previous == TOKEN_SPACED;
}

/* Where a keyword is an ordinary name: `a.end`, `:if`, `@macro`, `A[end]`, `in(a, b)`. */
static bool is_name_here(const Parser *parser, const Token *token) {
    const Frame *frame = innermost_frame(parser);
    int previous = parser->previous.kind;
    if (previous == '.' || previous == '@')
        return true;
    if (previous == TOKEN_QUOTE_COLON)
        return token->kind != TOKEN_LITERAL;
    switch (token->kind) {
    case TOKEN_WHERE:
    case TOKEN_WORD_OPERATOR: return !parser->after_operand;
    case TOKEN_PUBLIC:
        return !at_statement_start(parser) || is_among(*next_visible(token), "=([.,");
    case TOKEN_BEGIN:
    case TOKEN_END:
        if (frame->in_index)
            return true;
        break;
    case TOKEN_LITERAL:
    case TOKEN_RETURN:
    case TOKEN_BREAK:
    case TOKEN_CONTINUE: return false;
    default: break;
    }
    return frame->is_quoted && previous == '(' && *text_after(token) == ')';
}

static void hold_next_token(Parser *parser, bool follows_newline) {
    Token *token = &parser->held;
    for (;;) {
        bool touches_nothing = follows_newline && parser->after_operand;
        scanner_next(parser, touches_nothing ? SCAN_CODE : scan_mode(parser), token);
        if (token->kind != TOKEN_NEWLINE)
            break;
        parser->indent = 0;
        while (is_among(text_after(token)[-1 - parser->indent], " \t"))
            parser->indent++;
        if (newline_matters(parser))
            break;
        follows_newline = true;
    }
    token->follows_newline = follows_newline;
    token->follows_space |= follows_newline;
    if (token->kind > TOKEN_NAME && is_word(token) && is_name_here(parser, token))
        token->kind = as_name(parser, token);
    parser->is_holding = true;
}

/* ---- Tokens that are inserted ---- */

/* The frame that decides what ends the innermost macro calls and `return`s. */
static const Frame *enclosing_frame(const Parser *parser) {
    const Frame *frame = innermost_frame(parser);
    while ((frame->kind == FRAME_MACRO || frame->kind == FRAME_STATEMENT) &&
           !frame->open_conditionals)
        frame--;
    return frame;
}

static bool starts_clause(const Parser *parser, const Token *token) {
    if (!parser->after_operand || (token->kind != TOKEN_FOR && token->kind != TOKEN_IF))
        return false;
    const Frame *frame = enclosing_frame(parser);
    if (frame->kind == FRAME_GENERATOR)
        return true;
    /* In `:(@threads :static for ...)` the loop is the macro's argument. */
    return token->kind == TOKEN_FOR && frame->kind == FRAME_BRACKETS &&
           (!frame->is_quoted || frame == innermost_frame(parser));
}

static bool closes_open_ended(const Parser *parser, const Token *token) {
    const Frame *frame = innermost_frame(parser);
    if (ends_expression(token->kind) || token->kind == TOKEN_NEWLINE)
        return true;
    if (frame->kind == FRAME_GENERATOR)
        return token->kind == ',' && !frame->iterates;
    if (token->kind == ',')
        return parser->previous.kind == TOKEN_SPACED || parser->previous.kind == TOKEN_RETURN;
    if (token->kind == ':' && !frame->open_conditionals)
        return token->follows_space && precedes_space(token) &&
               enclosing_frame(parser)->open_conditionals;
    return frame->kind != FRAME_IMPORT && starts_clause(parser, token);
}

/* `2x`, `2(x + 1)`, `(x - 1)x`, `x'y`, `2√x`. */
static bool is_juxtaposed(const Parser *parser, const Token *token) {
    int previous = parser->previous.kind;
    if (previous != TOKEN_NUMBER && previous != TOKEN_NAME && previous != ')' && previous != ']' &&
        previous != '\'')
        return false;
    if (token->kind == '(' || token->kind == '@' || token->kind == '$')
        return previous == TOKEN_NUMBER;
    return token->kind == TOKEN_NAME || (token->kind == TOKEN_UNARY && !is_spelt(token, "!"));
}

/* Whether a token after an operand and a space starts the next one, as in `[a -b]`. */
static bool starts_next_operand(const Frame *frame, const Token *token) {
    if (starts_operand(token->kind))
        return true;
    if (!frame->spaces_separate)
        return false;
    if (token->kind == ':')
        return !frame->open_conditionals && !precedes_space(token);
    return token->may_be_prefix && (token->follows_newline || !precedes_space(token));
}

static int separator_before(Parser *parser, const Token *token) {
    Frame *frame = innermost_frame(parser);
    if (!token->follows_space) {
        if (is_juxtaposed(parser, token))
            return TOKEN_JUXTAPOSE;
        if (token->kind == '(' || token->kind == '[' || token->kind == '{' || !frame->in_header)
            return NO_TOKEN;
    }
    if (frame->kind == FRAME_IMPORT || !starts_next_operand(frame, token) ||
        starts_clause(parser, token))
        return NO_TOKEN;
    if (frame->awaits_in && token->kind == TOKEN_NAME && is_spelt(&parser->previous, "outer"))
        return TOKEN_OUTER;
    /* `if f (x)` and `if (c) {` are mistakes, not the start of a body. */
    if (frame->in_header && frame->opener != TOKEN_PRIMITIVE &&
        (token->kind == '{' || (token->kind == '(' && parser->previous.kind == TOKEN_NAME)))
        return NO_TOKEN;
    if (frame->in_header || parser->after_docstring) {
        end_header(frame);
        return ';';
    }
    if (frame->spaces_separate)
        return token->follows_newline && frame->kind == FRAME_BRACKETS ? ';' : TOKEN_GAP;
    return NO_TOKEN;
}

static int token_before(Parser *parser, const Token *token) {
    Frame *frame = innermost_frame(parser);
    int kind = token->kind, previous = parser->previous.kind;
    if (frame->kind == FRAME_STRING || kind == TOKEN_GRAMMAR_error)
        return NO_TOKEN;
    if (parser->in_macro_name) {
        if (previous != TOKEN_NAME || (kind == '.' && !token->follows_space))
            return NO_TOKEN;
        parser->in_macro_name = false;
        if (!token->follows_space && (kind == '(' || kind == '[' || kind == '{'))
            return NO_TOKEN;
        open_frame(parser, FRAME_MACRO, &parser->previous)->spaces_separate = true;
        return TOKEN_SPACED;
    }
    if (frame->kind >= FRAME_MACRO && closes_open_ended(parser, token)) {
        close_frame(parser);
        return TOKEN_CLOSE;
    }
    if (frame->kind == FRAME_BLOCK && frame->in_header && continues_block(kind)) {
        end_header(frame);
        return ';';
    }
    return parser->after_operand ? separator_before(parser, token) : NO_TOKEN;
}

/* ---- What a token is ---- */

static int refine_colon(Parser *parser, Token *token) {
    Frame *frame = innermost_frame(parser);
    if (frame->open_conditionals) {
        frame->open_conditionals--;
        if (!token->follows_space || !precedes_space(token))
            return refuse(parser, token, "the `:` of `a ? b : c` needs a space on each side");
        return TOKEN_ELSE_COLON;
    }
    if (frame->kind == FRAME_BLOCK && is_among(*next_visible(token), "\r\n#"))
        return refuse(parser, token,
                      frame->in_header ? "no `:` goes before a block; close the block with `end`"
                                       : "a line cannot end with the `:` of a range");
    token->node = name_at(parser, token->span);
    return ':';
}

static int refine_infix(Parser *parser, Token *token) {
    Frame *frame = innermost_frame(parser);
    if (frame->awaits_in && (token->kind == '=' || is_spelt(token, "in") || is_spelt(token, "∈"))) {
        frame->awaits_in = false;
        return '=';
    }
    switch (token->kind) {
    case ':': return refine_colon(parser, token);
    case TOKEN_WORD_OPERATOR: return TOKEN_COMPARE;
    case '=':
        if (frame->in_header && (frame->opener == TOKEN_IF || frame->opener == TOKEN_WHILE))
            return refuse(parser, token, "`=` assigns; write `==` to compare");
        break;
    case '?':
        frame->open_conditionals++;
        if (!token->follows_space || !precedes_space(token))
            return refuse(parser, token, "the `?` of `a ? b : c` needs a space on each side");
        break;
    case TOKEN_PLUS:
        if (is_spelt(token, "++") && is_among(*next_visible(token), "\r\n#;)]"))
            return refuse(parser, token, "`++` does not increment; write `x += 1`");
        break;
    default: break;
    }
    return token->kind;
}

/* Whether no operand follows an operator, as in `map(+, a)` or `f === - ? a : b`. */
static bool stands_alone(const Frame *frame, const Token *token) {
    const char *next = next_visible(token);
    if (*next == '\r' || *next == '\n' || *next == '#')
        return frame->kind != FRAME_BRACKETS || is_among(next[strspn(next, " \t\r\n")], ")]}");
    return is_among(*next, ",;)]}=?&|") || !strncmp(next, "∘", strlen("∘")) ||
           starts_with_word(next, "else") || (!frame->in_index && starts_with_word(next, "end"));
}

/* An operator where an operand is due is a prefix or a name. */
static int refine_prefix(Parser *parser, Token *token) {
    int kind = token->kind, previous = parser->previous.kind;
    if (previous == '@' && kind == '.') {
        token->node = make_name(parser, token->span, "__dot__");
        return TOKEN_NAME;
    }
    if (kind == '$')
        return stands_alone(innermost_frame(parser), token) ? as_name(parser, token) : kind;
    if (previous == TOKEN_QUOTE_COLON || previous == '@' ||
        (previous == '(' && *text_after(token) == ')'))
        return as_name(parser, token);
    if (kind == ':') {
        if (previous == TOKEN_ELSE && precedes_space(token))
            return refuse(parser, token, "no `:` goes before a block; close the block with `end`");
        bool is_alone = precedes_space(token) || is_among(*text_after(token), ",;)]}");
        return is_alone ? as_name(parser, token) : TOKEN_QUOTE_COLON;
    }
    if (!token->node || kind == TOKEN_UPDATE || kind == TOKEN_AND || kind == TOKEN_OR)
        return kind;
    bool is_prefix = token->may_be_prefix || is_spelt(token, "<:") || is_spelt(token, ">:");
    if (previous == TOKEN_FUNCTION && *text_after(token) != '(')
        return TOKEN_NAME;
    return is_prefix && !stands_alone(innermost_frame(parser), token) ? TOKEN_UNARY : TOKEN_NAME;
}

/* In `using`, `import` and `export`, operators are names. The header starts at the colon. */
static int refine_import(Parser *parser, Token *token) {
    if (token->kind == ':') {
        if (!parser->after_operand)
            return parser->previous.kind == '.' ? TOKEN_QUOTE_COLON : as_name(parser, token);
        innermost_frame(parser)->in_header = true;
    }
    if (parser->after_operand)
        return is_spelt(token, "as") ? TOKEN_AS : token->kind;
    if (token->kind == '.')
        return parser->previous.kind == '@' ? refine_prefix(parser, token) : '.';
    return token->node && is_operator(token->kind) ? TOKEN_NAME : token->kind;
}

static int open_bracket(Parser *parser, const Token *token) {
    bool touches = parser->after_operand && !token->follows_space;
    Frame *frame = open_frame(parser, FRAME_BRACKETS, token);
    frame->commas_separate = true;
    frame->is_quoted = parser->previous.kind == TOKEN_QUOTE_COLON;
    frame->spaces_separate = token->kind == '[';
    frame->in_index = !frame->is_quoted && (frame->in_index || (touches && token->kind == '['));
    if (!touches)
        return token->kind;
    return token->kind == '('   ? TOKEN_CALL_OPEN
           : token->kind == '[' ? TOKEN_INDEX_OPEN
                                : TOKEN_CURLY_OPEN;
}

static void close_bracket(Parser *parser, const Token *token) {
    const Frame *frame = innermost_frame(parser);
    int opener = token->kind == ')' ? '(' : token->kind == ']' ? '[' : '{';
    if (frame->kind == FRAME_BRACKETS && frame->opener == opener && !frame->open_conditionals)
        close_frame(parser);
}

static int refine_comma(Frame *frame) {
    if (!frame->commas_separate)
        return TOKEN_TUPLE_COMMA;
    frame->spaces_separate = false; /* `[a, b -c]` has two elements */
    frame->awaits_in = frame->iterates;
    return ',';
}

static int refine_clause(Parser *parser, const Token *token) {
    Frame *frame = innermost_frame(parser);
    if (frame->kind != FRAME_GENERATOR)
        frame = open_frame(parser, FRAME_GENERATOR, token);
    frame->commas_separate = true;
    frame->iterates = frame->awaits_in = token->kind == TOKEN_FOR;
    return frame->iterates ? TOKEN_FOR_CLAUSE : TOKEN_IF_CLAUSE;
}

static void open_block(Parser *parser, const Token *token) {
    Frame *frame = open_frame(parser, FRAME_BLOCK, token);
    int kind = token->kind;
    frame->in_header = kind != TOKEN_BEGIN && kind != TOKEN_QUOTE && kind != TOKEN_TRY;
    frame->iterates = frame->awaits_in = kind == TOKEN_FOR;
    frame->commas_separate = kind == TOKEN_FOR || kind == TOKEN_LET || kind == TOKEN_DO;
    frame->spaces_separate = kind == TOKEN_FUNCTION || kind == TOKEN_MACRO;
}

static void close_block(Parser *parser) {
    const Frame *frame = innermost_frame(parser);
    if (frame->kind != FRAME_BLOCK || parser->frames.count == 1)
        return;
    /* Once one `end` is missing, those of the blocks around it are all out of line too. */
    if (parser->indent < frame->indent && parser->misaligned.span.begin <= frame->span.begin)
        parser->misaligned = *frame;
    close_frame(parser);
}

static bool has_line_end(const Source *source, int begin, int end) {
    while (begin < end && source->text[begin] != '\n' && source->text[begin] != '\r')
        begin++;
    return begin < end;
}

static void close_string(Parser *parser, const Token *token) {
    const Frame *frame = innermost_frame(parser);
    Span whole = span_join(frame->span, token->span);
    if (token->span.end - token->span.begin == 1 &&
        has_line_end(whole.source, whole.begin, whole.end)) {
        /* After one missing quote, all the code between later strings is taken for text. */
        Span last = parser->runaway;
        if (last.source && last.end <= whole.begin &&
            !has_line_end(whole.source, last.end, whole.begin))
            whole.begin = last.begin;
        parser->runaway = whole;
    }
    parser->after_docstring = frame->starts_statement;
    close_frame(parser);
}

static int refine_keyword(Parser *parser, Token *token) {
    switch (token->kind) {
    case TOKEN_BREAK:
    case TOKEN_CONTINUE:
    case TOKEN_ELSE:
    case TOKEN_FINALLY: break;
    case TOKEN_END: close_block(parser); break;
    case TOKEN_ELSEIF:
    case TOKEN_CATCH: innermost_frame(parser)->in_header = true; break;
    case TOKEN_RETURN:
    case TOKEN_DECLARE: open_frame(parser, FRAME_STATEMENT, token); break;
    case TOKEN_IMPORT:
    case TOKEN_EXPORT:
    case TOKEN_PUBLIC: open_frame(parser, FRAME_IMPORT, token)->commas_separate = true; break;
    default:
        if (starts_clause(parser, token))
            return refine_clause(parser, token);
        if (token->kind == TOKEN_IF && parser->previous.kind == TOKEN_ELSE &&
            !token->follows_newline)
            return refuse(parser, token, "write `elseif`, not `else if`");
        open_block(parser, token);
    }
    return token->kind;
}

static int refine(Parser *parser, Token *token) {
    Frame *frame = innermost_frame(parser);
    switch (token->kind) {
    case '(':
    case '[':
    case '{': return open_bracket(parser, token);
    case ')':
    case ']':
    case '}': close_bracket(parser, token); return token->kind;
    case ',': return refine_comma(frame);
    case '@': parser->in_macro_name = frame->kind != FRAME_IMPORT; return '@';
    case ';':
    case TOKEN_NEWLINE:
        if (frame->kind == FRAME_BLOCK)
            end_header(frame);
        return ';';
    case TOKEN_STRING_OPEN: {
        bool starts_statement = at_statement_start(parser);
        open_frame(parser, FRAME_STRING, token)->starts_statement = starts_statement;
        return token->kind;
    }
    case TOKEN_STRING_CLOSE: close_string(parser, token); return token->kind;
    default: break;
    }
    if (frame->kind == FRAME_IMPORT)
        return refine_import(parser, token);
    if (token->kind >= TOKEN_ABSTRACT && token->kind <= TOKEN_WHILE)
        return refine_keyword(parser, token);
    if (token->kind == '.' && parser->in_macro_name && parser->previous.kind == TOKEN_NAME)
        return '.';
    if (token->kind == TOKEN_WORD_OPERATOR || is_operator(token->kind))
        return parser->after_operand ? refine_infix(parser, token) : refine_prefix(parser, token);
    return token->kind;
}

Token refine_token(Parser *parser) {
    if (!parser->is_holding)
        hold_next_token(parser, false);
    else if (parser->held.kind == TOKEN_NEWLINE && !newline_matters(parser))
        hold_next_token(parser, true); /* it ended a macro call in brackets, and does no more */
    Token token = parser->held;
    int inserted = token_before(parser, &token);
    parser->after_docstring = false;
    if (inserted == NO_TOKEN) {
        parser->is_holding = false;
        token.kind = refine(parser, &token);
    } else {
        token = (Token){inserted, .span = parser->previous.span};
        token.span.begin = token.span.end;
    }
    if (parser->frames.count > DEEPEST_TREE) {
        report_too_deep(parser, token.span);
        token.kind = TOKEN_GRAMMAR_error;
    }
    parser->after_operand = ends_operand(token.kind) && !parser->in_macro_name &&
                            innermost_frame(parser)->kind != FRAME_STRING;
    parser->before_previous = parser->previous;
    parser->previous = token;
    return token;
}

void refiner_start(Parser *parser, int offset) {
    Span start = {parser->source, offset, offset};
    scanner_start(parser, offset);
    parser->frames.count = 0;
    PUSH(parser->arena, parser->frames, ((Frame){FRAME_BLOCK, .span = start}));
    parser->previous = (Token){';', .span = start};
    parser->is_holding = parser->after_operand = parser->in_macro_name = false;
}
