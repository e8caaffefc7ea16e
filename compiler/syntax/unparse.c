/* Prints a tree as source, with the spaces and brackets that Julia puts there. */
#include "syntax/parser.h"
#include "syntax/unicode.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* An expression gets brackets where its level is no higher than that of its place. */
typedef enum Level {
    LEVEL_STATEMENT = -1,
    LEVEL_NONE,
    LEVEL_ASSIGN,
    LEVEL_PAIR,
    LEVEL_ARROW,
    LEVEL_OR,
    LEVEL_AND,
    LEVEL_COMPARE,
    LEVEL_PIPE_LEFT,
    LEVEL_PIPE_RIGHT,
    LEVEL_RANGE,
    LEVEL_PLUS,
    LEVEL_TIMES,
    LEVEL_RATIONAL,
    LEVEL_SHIFT,
    LEVEL_POWER,
    LEVEL_TYPED,
    LEVEL_ATOM,
} Level;

typedef struct {
    Text *text;
    int indent;
} Printer;

static void print(Printer *printer, const Node *node, Level place);

static void add(Printer *printer, const char *string) {
    text_add(printer->text, string);
}

/* ---- Literals ---- */

/* The fewest digits that read back as the same number. */
static void print_float(Text *text, double value, bool is_single) {
    if (!isfinite(value)) {
        text_add(text, isnan(value) ? "NaN" : value < 0 ? "-Inf" : "Inf");
        text_add(text, is_single ? "32" : "");
        return;
    }
    char digits[32];
    int decimals = -1;
    do
        snprintf(digits, sizeof digits, "%.*e", ++decimals, value);
    while (decimals < 16 &&
           (is_single ? strtof(digits, NULL) != (float)value : strtod(digits, NULL) != value));
    char *marker = strchr(digits, 'e');
    int exponent = (int)strtol(marker + 1, NULL, 10);
    if (exponent >= -4 && exponent < 6) {
        text_printf(text, "%.*f%s", decimals > exponent ? decimals - exponent : 1,
                    strtod(digits, NULL), is_single ? "f0" : "");
        return;
    }
    text_append(text, digits, (size_t)(marker - digits));
    text_printf(text, "%s%c%d", decimals ? "" : ".0", is_single ? 'f' : 'e', exponent);
}

static void print_escaped(Text *text, const char *bytes, int length, char quote) {
    static const char controls[] = "\a\b\033\f\n\r\t\v", letters[] = "abefnrtv";
    for (int i = 0; i < length;) {
        const utf8proc_uint8_t *next = (const utf8proc_uint8_t *)bytes + i;
        utf8proc_int32_t code_point = 0;
        int size = (int)utf8proc_iterate(next, length - i, &code_point);
        const char *control = *next ? strchr(controls, *next) : NULL;
        if (control)
            text_printf(text, "\\%c", letters[control - controls]);
        else if (!*next && (i + 1 == length || next[1] < '0' || next[1] > '7'))
            text_add(text, "\\0");
        else if (size < 0 || *next < ' ' || *next == 0x7f)
            text_printf(text, "\\x%02x", *next);
        else if (*next == '\\' || bytes[i] == quote || (*next == '$' && quote == '"'))
            text_printf(text, "\\%c", *next);
        else
            text_append(text, bytes + i, (size_t)size);
        i += size < 0 ? 1 : size;
    }
}

static void print_character(Text *text, int64_t code_point) {
    utf8proc_uint8_t bytes[4];
    int length = (int)utf8proc_encode_char((int32_t)code_point, bytes);
    text_add(text, "'");
    print_escaped(text, (const char *)bytes, length, '\'');
    text_add(text, "'");
}

static void print_string(Printer *printer, const Node *const *pieces, int count) {
    add(printer, "\"");
    for (int i = 0; i < count; i++)
        if (pieces[i]->kind == NODE_STRING) {
            print_escaped(printer->text, pieces[i]->string.bytes, pieces[i]->string.length, '"');
        } else {
            add(printer, "$(");
            print(printer, pieces[i], LEVEL_NONE);
            add(printer, ")");
        }
    add(printer, "\"");
}

static void print_leaf(Printer *printer, const Node *node) {
    Text *text = printer->text;
    switch (node->kind) {
    case NODE_NAME: text_add(text, node->name); break;
    case NODE_INT: text_printf(text, "%" PRId64, node->integer); break;
    case NODE_UNSIGNED:
        text_printf(text, "0x%0*" PRIx64, node->width / 4, (uint64_t)node->integer);
        break;
    case NODE_FLOAT:
    case NODE_FLOAT32: print_float(text, node->real, node->kind == NODE_FLOAT32); break;
    case NODE_BOOL: text_add(text, node->integer ? "true" : "false"); break;
    case NODE_CHAR: print_character(text, node->integer); break;
    case NODE_STRING: print_string(printer, &node, 1); break;
    default: text_add(text, "<value>");
    }
}

/* ---- Operators ---- */

static bool is_among(const char *word, const char *spaced_words) {
    size_t length = strlen(word);
    for (const char *at = spaced_words + 1; length && (at = strstr(at, word)); at++)
        if (at[-1] == ' ' && at[length] == ' ')
            return true;
    return false;
}

static const char *undotted(const Node *name) {
    return name->kind != NODE_NAME ? ""
                                   : name->name + (name->name[0] == '.' && name->name[1] != '.');
}

/* The level of a binary operator, or LEVEL_NONE. */
static Level level_of(const Node *name) {
    static const struct {
        int token;
        const char *others;
    } levels[LEVEL_TYPED] = {
        [LEVEL_ASSIGN] = {TOKEN_UPDATE, " ~ "},
        [LEVEL_PAIR] = {TOKEN_PAIR, " => "},
        [LEVEL_ARROW] = {TOKEN_ARROW, " --> <-- <--> "},
        [LEVEL_COMPARE] = {TOKEN_COMPARE, " < > <= >= == != === !== <: >: in isa "},
        [LEVEL_PIPE_LEFT] = {TOKEN_PIPE_LEFT, " <| "},
        [LEVEL_PIPE_RIGHT] = {TOKEN_PIPE_RIGHT, " |> "},
        [LEVEL_RANGE] = {TOKEN_DOTS, " : .. "},
        [LEVEL_PLUS] = {TOKEN_PLUS, " + - | ++ ± ∓ "},
        [LEVEL_TIMES] = {TOKEN_TIMES, " * / \\ % & "},
        [LEVEL_RATIONAL] = {TOKEN_RATIONAL, " // "},
        [LEVEL_SHIFT] = {TOKEN_SHIFT, " << >> >>> "},
        [LEVEL_POWER] = {TOKEN_POWER, " ^ "},
    };
    const char *spelling = undotted(name);
    int32_t first = code_point_at(spelling);
    int token = first >= 0x80 ? wide_operator_kind(first) : 0;
    for (int level = 0; level < COUNT_OF(levels); level++)
        if (levels[level].others &&
            (token == levels[level].token || is_among(spelling, levels[level].others)))
            return (Level)level;
    return LEVEL_NONE;
}

static bool is_prefix(const Node *name) {
    return is_among(undotted(name), " + - ! ~ ¬ √ ∛ ∜ ± ∓ ");
}

static bool is_unary_call(const Node *node) {
    return node->kind == NODE_CALL && node->count == 2 && is_prefix(node->args[0]);
}

static bool is_operator(const Node *node) {
    return node->kind == NODE_NAME && !starts_name(code_point_at(node->name)) &&
           (level_of(node) || is_prefix(node));
}

static bool is_negative(const Node *node) {
    return node->kind == NODE_INT
               ? node->integer < 0
               : (node->kind == NODE_FLOAT || node->kind == NODE_FLOAT32) && signbit(node->real);
}

static void print_enclosed(Printer *printer, const Node *node, bool in_brackets, Level place) {
    add(printer, in_brackets ? "(" : "");
    print(printer, node, in_brackets ? LEVEL_NONE : place);
    add(printer, in_brackets ? ")" : "");
}

static void print_list(Printer *printer, const Node *node, int from, const char *separator,
                       Level place) {
    for (int i = from; i < node->count; i++) {
        const Node *item = node->args[i];
        add(printer, i > from ? separator : "");
        bool is_signed = is_unary_call(item) || is_negative(item);
        print_enclosed(
            printer, item,
            (place > LEVEL_ASSIGN && is_operator(item) && node->kind != NODE_COMPARISON) ||
                (place >= LEVEL_POWER && i == from && is_signed),
            place);
    }
}

static void print_infix(Printer *printer, const Node *node, int from, const char *sign, Level level,
                        Level place) {
    bool is_tight = !strcmp(sign, ":") || !strcmp(sign, "::");
    const char *separator = is_tight ? sign : format_text(printer->text->arena, " %s ", sign);
    add(printer, level <= place ? "(" : "");
    print_list(printer, node, from, *sign ? separator : " ", level);
    add(printer, level <= place ? ")" : "");
}

/* What stands before or after a sign that binds tightly. */
static void print_operand(Printer *printer, const Node *node) {
    bool is_plain = node->kind < NODE_CALL || node->kind == NODE_DOT || node->kind == NODE_REF ||
                    node->kind == NODE_CURLY || node->kind == NODE_TUPLE ||
                    node->kind == NODE_VECT ||
                    (node->kind == NODE_CALL && node->count && !is_operator(node->args[0]));
    print_enclosed(printer, node, !is_plain || is_operator(node) || is_negative(node), LEVEL_ATOM);
}

/* ---- Brackets ---- */

/* `form` is what the list is part of: only a true tuple of one needs its comma. */
static void print_arguments(Printer *printer, const Node *node, int from, const char *brackets,
                            NodeKind form) {
    bool has_parameters = from < node->count && node->args[from]->kind == NODE_PARAMETERS;
    text_append(printer->text, brackets, 1);
    print_list(printer, node, from + has_parameters, ", ", LEVEL_NONE);
    add(printer, form == NODE_TUPLE && node->count == 1 + has_parameters ? "," : "");
    if (has_parameters)
        print(printer, node->args[from], LEVEL_NONE);
    add(printer, brackets + 1);
}

static void print_clause(Printer *printer, const Node *generator) {
    bool is_filtered = generator->count == 2 && generator->args[1]->kind == NODE_FILTER &&
                       generator->args[1]->count;
    const Node *iterations = is_filtered ? generator->args[1] : generator;
    add(printer, " for ");
    print_list(printer, iterations, 1, ", ", LEVEL_NONE);
    if (is_filtered) {
        add(printer, " if ");
        print(printer, iterations->args[0], LEVEL_NONE);
    }
}

/* The body is innermost in the tree, yet it is written first. */
static void print_generator(Printer *printer, const Node *node) {
    LIST(const Node *) clauses = {0};
    for (bool continues = true; continues && node->count;) {
        continues = node->kind == NODE_FLATTEN;
        if (continues)
            node = node->args[0];
        if (node->kind != NODE_GENERATOR || !node->count)
            break;
        PUSH(printer->text->arena, clauses, node);
        node = node->args[0];
    }
    if (clauses.count || (node->kind != NODE_GENERATOR && node->kind != NODE_FLATTEN))
        print(printer, node, LEVEL_NONE);
    for (int i = 0; i < clauses.count; i++)
        print_clause(printer, clauses.items[i]);
}

static void print_call(Printer *printer, const Node *node, Level place) {
    const Node *callee = node->args[0];
    Level level = level_of(callee);
    bool is_plain = true;
    for (int i = 1; i < node->count; i++) {
        NodeKind kind = node->args[i]->kind;
        is_plain &= kind != NODE_PARAMETERS && kind != NODE_KW && kind != NODE_SPLAT;
    }
    bool chains = level && (is_among(callee->name, " + * ++ ") ||
                            (node->count == 4 && !strcmp(callee->name, ":")));
    if (is_plain && is_unary_call(node)) {
        const Node *operand = node->args[1];
        add(printer, callee->name);
        bool in_brackets = operand->kind != NODE_NAME || is_operator(operand);
        add(printer, in_brackets ? "(" : "");
        print(printer, operand, level);
        add(printer, in_brackets ? ")" : "");
    } else if (is_plain && node->count == 3 && level == LEVEL_TIMES && !strcmp(callee->name, "*") &&
               (node->args[1]->kind == NODE_INT || node->args[1]->kind == NODE_FLOAT ||
                node->args[1]->kind == NODE_FLOAT32) &&
               node->args[2]->kind == NODE_NAME && !strchr("eEf", *node->args[2]->name)) {
        add(printer, level <= place ? "(" : "");
        print_list(printer, node, 1, "", LEVEL_NONE);
        add(printer, level <= place ? ")" : "");
    } else if (is_plain && level && (node->count == 3 || (node->count > 3 && chains))) {
        print_infix(printer, node, 1, callee->name, level, place);
    } else {
        if (is_prefix(callee))
            add(printer, callee->name);
        else
            print_operand(printer, callee);
        print_arguments(printer, node, 1, "()", NODE_CALL);
    }
}

static void print_dot(Printer *printer, const Node *node) {
    const Node *field = node->args[1];
    print_operand(printer, node->args[0]);
    add(printer, ".");
    if (field->kind == NODE_TUPLE)
        print_arguments(printer, field, 0, "()", NODE_CALL);
    else if (field->kind == NODE_QUOTED && !is_operator(field->args[0]))
        print_operand(printer, field->args[0]);
    else
        print_operand(printer, field);
}

static void print_typed_array(Printer *printer, const Node *node, bool is_typed,
                              const char *separator) {
    if (is_typed)
        print_operand(printer, node->args[0]);
    add(printer, "[");
    if (*separator)
        print_list(printer, node, is_typed, separator, LEVEL_NONE);
    else
        print_generator(printer, node->args[is_typed]);
    add(printer, *separator == ';' && node->count == 1 + is_typed ? ";]" : "]");
}

static void print_macro_call(Printer *printer, const Node *node, Level place) {
    print(printer, node->args[0], LEVEL_NONE);
    bool has_parameters = node->count > 1 && node->args[1]->kind == NODE_PARAMETERS;
    if (place != LEVEL_STATEMENT || has_parameters) {
        print_arguments(printer, node, 1, "()", NODE_MACROCALL);
    } else {
        add(printer, node->count > 1 ? " " : "");
        print_list(printer, node, 1, " ", LEVEL_NONE);
    }
}

static void print_quoted(Printer *printer, const Node *quoted) {
    bool is_bare = quoted->kind == NODE_NAME && !strchr(quoted->name, '=');
    add(printer, ":");
    print_enclosed(printer, quoted, !is_bare, LEVEL_NONE);
}

static void print_where(Printer *printer, const Node *node, Level place) {
    add(printer, place > LEVEL_ASSIGN ? "(" : "");
    print(printer, node->args[0], LEVEL_ASSIGN);
    add(printer, " where ");
    if (node->count == 2)
        print(printer, node->args[1], LEVEL_ASSIGN);
    else
        print_arguments(printer, node, 1, "{}", NODE_BRACES);
    add(printer, place > LEVEL_ASSIGN ? ")" : "");
}

/* ---- Statements ---- */

static void start_line(Printer *printer) {
    text_printf(printer->text, "\n%*s", printer->indent, "");
}

/* The indented lines of a block, and the keyword that ends them. */
static void print_body(Printer *printer, const Node *body, const char *keyword) {
    printer->indent += 4;
    for (int i = 0; i < (body->kind == NODE_BLOCK ? body->count : 1); i++) {
        start_line(printer);
        print(printer, body->kind == NODE_BLOCK ? body->args[i] : body, LEVEL_STATEMENT);
    }
    printer->indent -= 4;
    start_line(printer);
    add(printer, keyword);
}

static void print_header(Printer *printer, const char *keyword, const Node *header) {
    bool is_list = header->kind == NODE_BLOCK;
    add(printer, keyword);
    add(printer, is_list && !header->count ? "" : " ");
    if (is_list)
        print_list(printer, header, 0, ", ", LEVEL_NONE);
    else
        print(printer, header, LEVEL_NONE);
}

static void print_block(Printer *printer, const char *keyword, const Node *header,
                        const Node *body) {
    print_header(printer, keyword, header);
    if (body)
        print_body(printer, body, "end");
    else
        add(printer, " end");
}

static void print_if(Printer *printer, const Node *node) {
    const Node *otherwise = node->count > 2 ? node->args[2] : NULL;
    add(printer, "if ");
    print(printer, node->args[0], LEVEL_NONE);
    print_body(printer, node->args[1], otherwise ? "else" : "end");
    if (otherwise && otherwise->kind == NODE_IF && otherwise->count > 1 &&
        node->args[1]->kind == NODE_BLOCK)
        print_if(printer, otherwise);
    else if (otherwise)
        print_body(printer, otherwise, "end");
}

static void print_try(Printer *printer, const Node *node) {
    const Node *body = node->args[0];
    add(printer, "try");
    if (node->args[2]->kind != NODE_BOOL) {
        print_body(printer, body, "catch");
        if (node->args[1]->kind != NODE_BOOL)
            print_header(printer, "", node->args[1]);
        body = node->args[2];
    }
    for (int i = node->count - 1; i > 2; i--)
        if (node->args[i]->kind != NODE_BOOL) {
            print_body(printer, body, i == 3 ? "finally" : "else");
            body = node->args[i];
        }
    print_body(printer, body, "end");
}

static void print_do(Printer *printer, const Node *call, const Node *function) {
    print(printer, call, LEVEL_NONE);
    add(printer, " do ");
    print_list(printer, function->args[0], 0, ", ", LEVEL_NONE);
    print_body(printer, function->args[1], "end");
}

/* The parts of `using` and `import`. */
static void print_import(Printer *printer, const Node *node) {
    if (node->kind != NODE_DOT && node->kind != NODE_SELECTION && node->kind != NODE_AS &&
        node->kind != NODE_USING && node->kind != NODE_IMPORT) {
        print(printer, node, LEVEL_NONE);
        return;
    }
    for (int i = 0; i < node->count; i++) {
        const Node *before = i ? node->args[i - 1] : NULL;
        if (before && node->kind == NODE_DOT)
            add(printer, before->kind == NODE_NAME && !strcmp(before->name, ".") ? "" : ".");
        else if (before)
            add(printer, node->kind == NODE_AS                    ? " as "
                         : node->kind == NODE_SELECTION && i == 1 ? ": "
                                                                  : ", ");
        print_import(printer, node->args[i]);
    }
}

/* These return false for other kinds, and if a macro built a node with too few arguments. */

static bool print_statement(Printer *printer, const Node *node) {
    Node *const *args = node->args;
    int count = node->count;
    const char *head = node_head(node);
    if (node->kind == NODE_BLOCK) {
        add(printer, "begin");
        print_body(printer, node, "end");
    } else if (node->kind == NODE_IF && count >= 2) {
        print_if(printer, node);
    } else if ((node->kind == NODE_FOR || node->kind == NODE_WHILE || node->kind == NODE_LET ||
                node->kind == NODE_FUNCTION || node->kind == NODE_MACRO) &&
               count) {
        print_block(printer, head, args[0], count > 1 ? args[1] : NULL);
    } else if (node->kind == NODE_STRUCT && count == 3) {
        print_block(printer, args[0]->integer ? "mutable struct" : head, args[1], args[2]);
    } else if (node->kind == NODE_MODULE && count == 3) {
        print_block(printer, args[0]->integer ? head : "baremodule", args[1], args[2]);
    } else if (node->kind == NODE_ABSTRACT || node->kind == NODE_PRIMITIVE) {
        text_printf(printer->text, "%s type ", head);
        print_list(printer, node, 0, " ", LEVEL_NONE);
        add(printer, " end");
    } else if (node->kind == NODE_TRY && count >= 3) {
        print_try(printer, node);
    } else if (node->kind == NODE_DO && count == 2 && args[1]->count == 2) {
        print_do(printer, args[0], args[1]);
    } else if (node->kind == NODE_DOC && count == 2) {
        print(printer, args[0], LEVEL_NONE);
        start_line(printer);
        print(printer, args[1], LEVEL_STATEMENT);
    } else if (node->kind == NODE_USING || node->kind == NODE_IMPORT) {
        text_printf(printer->text, "%s ", head);
        print_import(printer, node);
    } else {
        return false;
    }
    return true;
}

static bool print_any_count(Printer *printer, const Node *node, Level place) {
    switch (node->kind) {
    case NODE_TUPLE: print_arguments(printer, node, 0, "()", NODE_TUPLE); break;
    case NODE_VECT: print_arguments(printer, node, 0, "[]", NODE_VECT); break;
    case NODE_BRACES: print_arguments(printer, node, 0, "{}", NODE_BRACES); break;
    case NODE_HCAT: print_typed_array(printer, node, false, " "); break;
    case NODE_VCAT: print_typed_array(printer, node, false, "; "); break;
    case NODE_ROW: print_list(printer, node, 0, " ", LEVEL_NONE); break;
    case NODE_INTERPOLATED:
        print_string(printer, (const Node *const *)node->args, node->count);
        break;
    case NODE_PARAMETERS:
        add(printer, "; ");
        print_list(printer, node, 0, ", ", LEVEL_NONE);
        break;
    case NODE_BREAK:
    case NODE_CONTINUE:
    case NODE_RETURN:
    case NODE_CONST:
    case NODE_GLOBAL:
    case NODE_LOCAL:
    case NODE_EXPORT: {
        bool in_brackets = place > LEVEL_ASSIGN && node->count;
        text_printf(printer->text, "%s%s%s", in_brackets ? "(" : "", node_head(node),
                    node->count ? " " : "");
        print_list(printer, node, 0, ", ", LEVEL_NONE);
        add(printer, in_brackets ? ")" : "");
        break;
    }
    case NODE_UNSUPPORTED: add(printer, span_quote(printer->text->arena, node->span)); break;
    default: return false;
    }
    return true;
}

static bool print_with_first(Printer *printer, const Node *node, Level place) {
    const Node *first = node->args[0];
    switch (node->kind) {
    case NODE_CALL: print_call(printer, node, place); break;
    case NODE_MACROCALL: print_macro_call(printer, node, place); break;
    case NODE_REF:
    case NODE_CURLY:
        print_operand(printer, first);
        print_arguments(printer, node, 1, node->kind == NODE_REF ? "[]" : "{}", node->kind);
        break;
    case NODE_TYPED_HCAT: print_typed_array(printer, node, true, " "); break;
    case NODE_TYPED_VCAT: print_typed_array(printer, node, true, "; "); break;
    case NODE_COMPREHENSION: print_typed_array(printer, node, false, ""); break;
    case NODE_GENERATOR:
    case NODE_FLATTEN:
        add(printer, "(");
        print_generator(printer, node);
        add(printer, ")");
        break;
    case NODE_WHERE: print_where(printer, node, place); break;
    case NODE_QUOTED:
    case NODE_QUOTE:
        if (first->kind != NODE_BLOCK) {
            print_quoted(printer, first);
        } else {
            add(printer, "quote");
            print_body(printer, first, "end");
        }
        break;
    case NODE_SPLAT:
    case NODE_ADJOINT:
        if (node->kind == NODE_SPLAT)
            print(printer, first, LEVEL_RANGE);
        else
            print_enclosed(printer, first, first->kind >= NODE_CALL, LEVEL_NONE);
        add(printer, node_head(node));
        break;
    case NODE_DOLLAR:
    case NODE_TYPED:
    case NODE_SUBTYPE:
    case NODE_SUPERTYPE:
        add(printer, node_head(node));
        print_enclosed(printer, first, node->kind == NODE_DOLLAR && first->kind != NODE_NAME,
                       LEVEL_TYPED);
        break;
    default: return false;
    }
    return true;
}

static bool print_with_second(Printer *printer, const Node *node, Level place) {
    const char *head = node_head(node);
    switch (node->kind) {
    case NODE_DOT: print_dot(printer, node); break;
    case NODE_TYPED_COMPREHENSION: print_typed_array(printer, node, true, ""); break;
    case NODE_KW: print_list(printer, node, 0, " = ", LEVEL_ASSIGN); break;
    case NODE_ASSIGN:
    case NODE_UPDATE: print_infix(printer, node, 0, head, LEVEL_ASSIGN, place); break;
    case NODE_ARROW: print_infix(printer, node, 0, head, LEVEL_ASSIGN, LEVEL_ASSIGN); break;
    case NODE_OR:
    case NODE_DOT_OR: print_infix(printer, node, 0, head, LEVEL_OR, place); break;
    case NODE_AND:
    case NODE_DOT_AND: print_infix(printer, node, 0, head, LEVEL_AND, place); break;
    case NODE_COMPARISON: print_infix(printer, node, 0, "", LEVEL_COMPARE, place); break;
    case NODE_SUBTYPE:
    case NODE_SUPERTYPE: print_infix(printer, node, 0, head, LEVEL_COMPARE, place); break;
    case NODE_TYPED: print_infix(printer, node, 0, head, LEVEL_TYPED, place); break;
    default: return false;
    }
    return true;
}

static void print(Printer *printer, const Node *node, Level place) {
    if (node->kind < NODE_CALL && node->kind != NODE_QUOTED) {
        print_leaf(printer, node);
    } else if (!print_any_count(printer, node, place) &&
               !(node->count >= 2 && print_with_second(printer, node, place)) &&
               !(node->count >= 1 && print_with_first(printer, node, place)) &&
               !print_statement(printer, node)) {
        text_printf(printer->text, "$(Expr(:%s", node_head(node));
        for (int i = 0; i < node->count; i++) {
            add(printer, ", ");
            print_quoted(printer, node->args[i]);
        }
        add(printer, "))");
    }
}

void node_unparse(Text *text, const Node *node) {
    print(&(Printer){text, 0}, node, LEVEL_STATEMENT);
}
