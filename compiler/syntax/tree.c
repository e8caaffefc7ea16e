#include "syntax/tree.h"

#include <string.h>

static const char *const heads[NODE_KIND_COUNT] = {
#define X(constant, head) [NODE_##constant] = (head),
    NODE_HEADS(X)
#undef X
};

Node *node_new(Arena *arena, NodeKind kind, Span span, int count) {
    Node *node = NEW(arena, Node);
    node->kind = kind;
    node->span = span;
    node->count = count;
    if (count)
        node->args = NEW_ARRAY(arena, Node *, count);
    return node;
}

const char *node_head(const Node *node) {
    return node->kind == NODE_UPDATE ? node->name : heads[node->kind];
}

static bool is_update(const char *head) {
    static const char *const operators[] = {"",  "+", "-", "*",  "/",  "//",  "\\", "^", "%",
                                            "÷", "&", "|", "<<", ">>", ">>>", "⊻",  ":"};
    head += *head == '.';
    for (int i = 0; i < COUNT_OF(operators); i++) {
        size_t length = strlen(operators[i]);
        if (!strncmp(head, operators[i], length) && !strcmp(head + length, "="))
            return true;
    }
    return false;
}

NodeKind node_kind_of_head(const char *head) {
    /* UPDATE and UNSUPPORTED need a name, which their heads here would not give them. */
    for (int kind = 0; kind < NODE_KIND_COUNT; kind++)
        if (heads[kind] && kind != NODE_UPDATE && kind != NODE_UNSUPPORTED &&
            !strcmp(heads[kind], head))
            return (NodeKind)kind;
    if (!strcmp(head, "elseif"))
        return NODE_IF;
    return is_update(head) ? NODE_UPDATE : NODE_KIND_COUNT;
}

void node_dump(Text *text, const Node *node) {
    if (node->kind == NODE_QUOTED) {
        text_add(text, ":");
        node_dump(text, node->args[0]);
    } else if (!node_head(node)) {
        node_unparse(text, node);
    } else {
        text_printf(text, "(%s", node_head(node));
        if (node->kind == NODE_UNSUPPORTED)
            text_printf(text, " \"%s\"", node->name);
        for (int i = 0; i < node->count; i++) {
            text_add(text, " ");
            node_dump(text, node->args[i]);
        }
        text_add(text, ")");
    }
}
