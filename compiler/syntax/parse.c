#include "syntax/parser.h"
#include "syntax/syntax.h"

enum { MOST_RESTARTS = 100 };
enum { PARSED = 0, STACK_EXHAUSTED = 2 }; /* bison's results */

static const Node *find_too_deep(const Node *node, int depth) {
    if (depth > DEEPEST_TREE)
        return node;
    for (int i = 0; i < node->count; i++) {
        const Node *found = find_too_deep(node->args[i], depth + 1);
        if (found)
            return found;
    }
    return NULL;
}

/* After an error no tree is wanted, so the parser simply starts afresh further down. */
Node *parse_source(Workspace *workspace, const Source *source) {
    Parser parser = {.workspace = workspace, .arena = &workspace->arena, .source = source};
    for (int offset = 0, tries = 0; offset >= 0 && tries < MOST_RESTARTS; tries++) {
        refiner_start(&parser, offset);
        int result = grammar_parse(&parser);
        if (result == PARSED)
            break;
        if (result == STACK_EXHAUSTED)
            report_too_deep(&parser, parser.held.span);
        else
            explain_refusal(&parser, offset == 0);
        offset = find_restart(&parser);
    }
    const Node *too_deep = parser.error_count ? NULL : find_too_deep(parser.tree, 0);
    if (too_deep)
        report_too_deep(&parser, too_deep->span);
    return parser.error_count ? NULL : parser.tree;
}
