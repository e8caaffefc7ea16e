#include "syntax/tree.h"

void node_unparse(Text *text, const Node *node) {
    if (node->kind == NODE_NAME)
        text_add(text, node->name);
    else
        text_add(text, span_quote(text->arena, node->span));
}
