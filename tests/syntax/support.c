#include "support.h"

Node *parse_text(Workspace *workspace, const char *text) {
    return parse_source(workspace, source_new(&workspace->arena, "", text, (int)strlen(text)));
}

static bool spans_nest(const Node *node) {
    for (int i = 0; i < node->count; i++) {
        Span inner = node->args[i]->span;
        if (inner.source != node->span.source || inner.begin < node->span.begin ||
            inner.begin > inner.end || inner.end > node->span.end || !spans_nest(node->args[i]))
            return false;
    }
    return true;
}

const char *outcome(Workspace *workspace, const char *text) {
    const Node *tree = parse_text(workspace, text);
    Text result = {.arena = &workspace->arena};
    for (int i = 0; tree && i < tree->count; i++) {
        text_add(&result, i ? " " : "");
        node_dump(&result, tree->args[i]);
    }
    if (tree && !spans_nest(tree))
        text_add(&result, ", with a span outside its parent's");
    for (int i = 0; i < workspace->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &workspace->diagnostics.items[i];
        const char *message = strstr(text_string(&diagnostic->text), "error: ") + strlen("error: ");
        Position position = span_position(diagnostic->span);
        text_printf(&result, "%d:%d %.*s\n", position.line, position.column,
                    (int)strcspn(message, "\n"), message);
    }
    return text_string(&result);
}
