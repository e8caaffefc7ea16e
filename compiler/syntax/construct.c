#include "syntax/construct.h"

#include "syntax/unicode.h"

#include <string.h>

#define MAKE(kind, span, ...) make(parser, kind, span, (Node *[]){__VA_ARGS__, NULL})

/* Room for arguments is implied by their count: the next power of two, and at least this. */
enum { LEAST_ROOM = 4 };

/* Normalising a run of combining marks takes quadratic time. */
enum { LONGEST_NAME = 1000 };

static Node *append(Parser *parser, Node *node, Node *argument) {
    int count = node->count;
    if (!node->args || (count >= LEAST_ROOM && !(count & (count - 1)))) {
        Node **grown = NEW_ARRAY(parser->arena, Node *, count ? 2 * count : LEAST_ROOM);
        for (int i = 0; node->args && i < count; i++)
            grown[i] = node->args[i];
        node->args = grown;
    }
    node->args[node->count++] = argument;
    return node;
}

Node *make(Parser *parser, NodeKind kind, Span span, Node *const *arguments) {
    Node *node = parser->spare;
    if (node) {
        parser->spare = node->args[0];
        *node = (Node){kind, .args = node->args, .span = span};
    } else {
        node = node_new(parser->arena, kind, span, 0);
    }
    for (; *arguments; arguments++)
        append(parser, node, *arguments);
    return node;
}

Node *extend(Parser *parser, Node *node, Node *argument, Span whole) {
    if (!node->count && node->kind == NODE_BLOCK)
        node->span.begin = argument->span.begin;
    node->span.end = whole.end;
    return append(parser, node, argument);
}

Node *splice(Parser *parser, Node *node, const Node *list) {
    for (int i = 0; i < list->count; i++)
        append(parser, node, list->args[i]);
    return node;
}

static Node *make_named(Parser *parser, NodeKind kind, Span span, Name name) {
    Node *node = node_new(parser->arena, kind, span, 0);
    node->name = name;
    return node;
}

Node *make_name(Parser *parser, Span span, const char *name) {
    return make_named(parser, NODE_NAME, span, intern(parser->workspace, name));
}

Node *make_unsupported(Parser *parser, Span span, const char *what) {
    return make_named(parser, NODE_UNSUPPORTED, span, intern(parser->workspace, what));
}

Node *name_at(Parser *parser, Span span) {
    if (span.end - span.begin > LONGEST_NAME) {
        syntax_error(parser, span, "a name may have at most %d bytes", LONGEST_NAME);
        return make_name(parser, span, "");
    }
    Name name = intern_normalized(parser->workspace, parser->source->text + span.begin,
                                  (size_t)(span.end - span.begin));
    return make_named(parser, NODE_NAME, span, name);
}

Node *make_bool_literal(Parser *parser, Span span, bool value) {
    Node *node = node_new(parser->arena, NODE_BOOL, span, 0);
    node->integer = value;
    return node;
}

static bool is_name(const Node *node, const char *name) {
    return node->kind == NODE_NAME && !strcmp(node->name, name);
}

/* ---- Operators ---- */

Node *make_assignment(Parser *parser, Span span, Node *left, Node *operator, Node * right) {
    if (!operator)
        return MAKE(NODE_ASSIGN, span, left, right);
    if (is_name(operator, "~") || is_name(operator, ".~"))
        return MAKE(NODE_CALL, span, operator, left, right);
    Node *update = MAKE(NODE_UPDATE, span, left, right);
    update->name = operator->name;
    return update;
}

static NodeKind kind_of_operation(const Node *operator) {
    return is_name(operator, "<:")   ? NODE_SUBTYPE
           : is_name(operator, ">:") ? NODE_SUPERTYPE
                                     : NODE_CALL;
}

Node *finish_comparison(Node *chain) {
    if (chain->count > 3)
        return chain;
    Node *operator= chain->args[1];
    chain->kind = kind_of_operation(operator);
    if (chain->kind == NODE_CALL) {
        chain->args[1] = chain->args[0];
        chain->args[0] = operator;
    } else {
        chain->args[1] = chain->args[--chain->count];
    }
    return chain;
}

/* Makes a sign part of the number that it touches, and says whether it did. */
static bool absorb_sign(Parser *parser, const Node *sign, Node *number) {
    static const char least_integer[] = "9223372036854775808";
    bool negates = is_name(sign, "-");
    if (sign->span.end != number->span.begin || (!negates && !is_name(sign, "+")))
        return false;
    const char *text = parser->source->text + number->span.begin;
    if (*text != '.' && (*text < '0' || *text > '9'))
        return false;
    if (number->kind == NODE_INT) {
        number->integer = negates ? -number->integer : number->integer;
    } else if (number->kind == NODE_FLOAT || number->kind == NODE_FLOAT32) {
        number->real = negates ? -number->real : number->real;
    } else if (number->kind == NODE_UNSUPPORTED && negates &&
               !strcmp(span_quote(parser->arena, number->span), least_integer)) {
        *number = (Node){NODE_INT, .span = number->span, .integer = INT64_MIN};
    } else {
        return false;
    }
    number->span.begin = sign->span.begin;
    return true;
}

/* The argument that starts where a node does: `a` in `a[1]` and in `a^2`. */
static Node *leftmost_argument(const Node *node) {
    for (int i = 0; i < node->count && i < 2; i++)
        if (node->args[i]->span.begin == node->span.begin)
            return node->args[i];
    return NULL;
}

static Node *mark_keywords(Node *list) {
    for (int i = 0; i < list->count; i++)
        if (list->args[i]->kind == NODE_ASSIGN)
            list->args[i]->kind = NODE_KW;
    return list;
}

Node *make_unary(Parser *parser, Span span, Node *operator, Node * operand) {
    if (absorb_sign(parser, operator, operand))
        return operand;
    NodeKind kind = kind_of_operation(operator);
    Node *call = kind == NODE_CALL ? MAKE(kind, span, operator) : MAKE(kind, span, NULL);
    Node *first = operand;
    while (first->kind != NODE_TUPLE && leftmost_argument(first))
        first = leftmost_argument(first);
    if (first->kind != NODE_TUPLE || first->span.begin != operator->span.end)
        return append(parser, call, operand);
    /* `-(a, b)` is a call with two arguments, and `-(a, b)^2` squares its result. */
    mark_keywords(first);
    call->span.end = first->span.end;
    *first = *splice(parser, call, first);
    operand->span.begin = span.begin;
    return operand;
}

Node *make_where(Parser *parser, Span span, Node *left, Span written, Node *variables) {
    /* In `x::Vector{T} where T` it belongs to the type, but in `f(x)::T where T` to the method. */
    bool is_of_type =
        left->span.begin == written.begin &&
        (left->kind == NODE_TYPED ? left->count == 1 || left->args[0]->kind != NODE_CALL
                                  : left->kind == NODE_SUBTYPE && left->count == 1);
    Node **subject = is_of_type ? &left->args[left->count - 1] : &left;
    Node *where = MAKE(NODE_WHERE, is_of_type ? span_join((*subject)->span, span) : span, *subject);
    *subject = variables->kind == NODE_BRACES ? splice(parser, where, variables)
                                              : append(parser, where, variables);
    left->span = span;
    return left;
}

/* ---- Brackets ---- */

static bool has_commas(const Node *groups) {
    for (int i = 0; i < groups->count; i++)
        if (groups->args[i]->kind == NODE_TUPLE)
            return true;
    return false;
}

static void set_aside(Parser *parser, Node *list) {
    if (list->args) {
        list->args[0] = parser->spare;
        parser->spare = list;
    }
}

/* Groups are scaffolding, and would take nearly half of the tree's memory. */
static Node *finish_groups(Parser *parser, Node *groups, Node *result) {
    for (int i = 0; i < groups->count; i++)
        set_aside(parser, groups->args[i]);
    set_aside(parser, groups);
    return result;
}

/* Each group after a semicolon is the first argument of the one before it. */
static Node *collect(Parser *parser, NodeKind kind, Span span, Node *head, Node *groups) {
    Node *list = MAKE(kind, span, head), *parameters = NULL;
    for (int i = groups->count - 1; i > 0; i--) {
        const Node *group = mark_keywords(groups->args[i]);
        if (group->count || parameters || i == 1)
            parameters = splice(parser, MAKE(NODE_PARAMETERS, group->span, parameters), group);
    }
    if (parameters)
        append(parser, list, parameters);
    return finish_groups(parser, groups, splice(parser, list, groups->args[0]));
}

Node *make_list(Parser *parser, NodeKind kind, Span span, Node *head, Node *groups) {
    if (kind == NODE_CALL || kind == NODE_REF)
        mark_keywords(groups->args[0]);
    return collect(parser, kind, span, head, groups);
}

Node *make_broadcast_arguments(Parser *parser, Span span, Node *groups) {
    mark_keywords(groups->args[0]);
    return collect(parser, NODE_TUPLE, span, NULL, groups);
}

static Node *concatenate_groups(Parser *parser, Node *node, Node *groups) {
    for (int i = 0; i < groups->count; i++)
        splice(parser, node, groups->args[i]);
    return finish_groups(parser, groups, node);
}

Node *make_parenthesized(Parser *parser, Span span, Node *groups) {
    const Node *first = groups->args[0];
    if (has_commas(groups) || !first->count ||
        (groups->count > 1 && first->args[0]->kind == NODE_SPLAT))
        return make_list(parser, NODE_TUPLE, span, NULL, groups);
    if (groups->count > 1)
        return concatenate_groups(parser, MAKE(NODE_BLOCK, span, NULL), groups);
    return finish_groups(parser, groups, first->args[0]);
}

Node *make_array(Parser *parser, Span span, Node *head, Node *groups) {
    const Node *first = groups->args[0];
    if (groups->count > 1 && !has_commas(groups)) {
        for (int i = 0; i < groups->count - 1; i++)
            if (!groups->args[i]->count)
                return make_unsupported(parser, span, "concatenation with `;;`");
        return concatenate_groups(parser, MAKE(head ? NODE_TYPED_VCAT : NODE_VCAT, span, head),
                                  groups);
    }
    for (int i = 0; groups->count > 1 && i < groups->count; i++)
        if (groups->args[i]->count && groups->args[i]->args[0]->kind == NODE_ROW)
            syntax_error(parser, span, "a matrix has spaces between its elements, not commas");
    if (groups->count > 1 || first->count != 1)
        return make_list(parser, head ? NODE_REF : NODE_VECT, span, head, groups);
    Node *only = first->args[0];
    if (only->kind == NODE_ROW)
        return splice(parser, MAKE(head ? NODE_TYPED_HCAT : NODE_HCAT, span, head), only);
    /* In `[(x for x in a)]` the generator is an element. */
    if ((only->kind == NODE_GENERATOR || only->kind == NODE_FLATTEN) &&
        only->span.begin == first->span.begin)
        return append(parser,
                      MAKE(head ? NODE_TYPED_COMPREHENSION : NODE_COMPREHENSION, span, head), only);
    return make_list(parser, head ? NODE_REF : NODE_VECT, span, head, groups);
}

Node *make_generator(Parser *parser, Span span, Node *body, const Node *clauses) {
    for (int i = clauses->count - 1; i >= 0; i--) {
        body = splice(parser, MAKE(NODE_GENERATOR, span, body), clauses->args[i]);
        if (i < clauses->count - 1)
            body = MAKE(NODE_FLATTEN, span, body);
    }
    return body;
}

/* ---- Macros ---- */

static Node *last_name(Node *path) {
    if (path->kind == NODE_DOT && path->args[1]->kind == NODE_QUOTED)
        path = path->args[1]->args[0];
    return path->kind == NODE_NAME ? path : NULL;
}

Node *name_macro(Parser *parser, Span span, Node *path, const char *suffix) {
    Node *last = last_name(path);
    Text name = {.arena = parser->arena};
    text_add(&name, "@");
    text_add(&name, last->name);
    text_add(&name, suffix);
    last->name = intern(parser->workspace, text_string(&name));
    path->span = span;
    return path;
}

Node *make_string_macro(Parser *parser, Span span, Node *prefix, Node *contents) {
    if (!last_name(prefix) || contents->kind == NODE_UNSUPPORTED)
        return contents->kind == NODE_UNSUPPORTED
                   ? contents
                   : make_unsupported(parser, span, "a string macro with a computed name");
    Node *name = name_macro(parser, prefix->span, prefix, "_str");
    return splice(parser, MAKE(NODE_MACROCALL, span, name), contents);
}

/* ---- Statements ---- */

Node *as_parameter_list(Parser *parser, Node *node) {
    if (node->kind != NODE_BLOCK || node->count < 1 || node->count > 2)
        return node;
    Node *parameters = MAKE(NODE_PARAMETERS, node->span, node->count == 2 ? node->args[1] : NULL);
    mark_keywords(parameters);
    return MAKE(NODE_TUPLE, node->span, parameters, node->args[0]);
}

Node *make_definition(Parser *parser, NodeKind kind, Span span, Node *signature, Span written,
                      Node *body) {
    Node **call = &signature;
    while (((*call)->kind == NODE_WHERE || (*call)->kind == NODE_TYPED) &&
           (*call)->span.begin == written.begin)
        call = &(*call)->args[0];
    /* `function (x)` and `function (x; y)` have no name. */
    if ((*call)->span.begin != written.begin && (*call)->kind != NODE_CALL &&
        (*call)->kind != NODE_WHERE)
        *call = MAKE(NODE_TUPLE, (*call)->span, *call);
    *call = as_parameter_list(parser, *call);
    bool is_only_named = signature->kind == NODE_NAME || signature->kind == NODE_DOT;
    if (is_only_named && body->count)
        syntax_error(parser, written, "`%s` needs its parameters in brackets, as in `%s(x)`",
                     span_quote(parser->arena, written), span_quote(parser->arena, written));
    if (is_only_named || (signature->kind == NODE_DOLLAR && !body->count))
        return MAKE(kind, span, signature);
    return MAKE(kind, span, signature, body);
}

/* Julia's order is body, variable, handler, finally, else, with `false` for what is absent. */
Node *make_try(Parser *parser, Span span, Node *body, const Node *handler, Node *finally) {
    Node *absent = make_bool_literal(parser, span, false);
    Node *variable = handler && handler->args[0]->count ? handler->args[0]->args[0] : absent;
    Node *otherwise = handler && handler->count > 2 ? handler->args[2] : NULL;
    return MAKE(NODE_TRY, span, body, variable, handler ? handler->args[1] : absent,
                otherwise && !finally ? absent : finally, otherwise);
}

Node *make_declaration(Parser *parser, Span span, Node *declaration, Node *declared) {
    declaration->span = span;
    if (declaration->kind != NODE_CONST && declared->kind == NODE_TUPLE)
        return splice(parser, declaration, declared);
    if (declaration->kind == NODE_GLOBAL && declared->kind == NODE_CONST) {
        declaration->kind = NODE_CONST;
        declared->kind = NODE_GLOBAL;
    }
    return append(parser, declaration, declared);
}

/* A blank line, a comment line or a semicolon parts a string from the statement after it. */
static bool is_directly_above(const Node *upper, const Node *lower) {
    const char *text = upper->span.source->text;
    int line_ends = 0;
    for (int i = upper->span.end; i < lower->span.begin; i++) {
        if (text[i] == ';')
            return false;
        line_ends += text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n');
    }
    return line_ends <= 1;
}

Node *attach_docstrings(Parser *parser, Node *block) {
    int kept = 0;
    for (int i = 0; i < block->count; i++) {
        Node *node = block->args[i];
        bool is_marked =
            node->kind == NODE_MACROCALL && node->count == 2 && is_name(node->args[0], "@doc");
        bool is_text = node->kind == NODE_STRING || node->kind == NODE_INTERPOLATED;
        if ((is_text || is_marked) && i + 1 < block->count &&
            is_directly_above(node, block->args[i + 1])) {
            Node *next = block->args[++i];
            node = MAKE(NODE_DOC, span_join(node->span, next->span),
                        is_marked ? node->args[1] : node, next);
        }
        block->args[kept++] = node;
    }
    block->count = kept;
    return block;
}
