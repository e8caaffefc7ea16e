#include "eval/idle.h"

#include "eval/errors.h"

#include <string.h>

/* A line that starts with `+` does not continue the one before it. */
static void report_idle(Evaluator *ev, const Node *node) {
    char first = node->span.source->text[node->span.begin];
    report_error(ev->workspace, node->span, "`%s` has no effect%s", quote(ev, node),
                 strchr("+-.", first)
                     ? "; to continue the line above, end that line with the operator"
                     : ", as its value is not used");
    report_trace(ev->workspace, ev->place.trace);
}

static bool applies_operator(const Node *node) {
    static const char *const operators[] = {
        "+", "-", "*", "/", "^", "==", "!=", "<", "<=", ">", ">=", "≠", "≤", "≥"};
    if (node->kind != NODE_CALL || node->args[0]->kind != NODE_NAME)
        return false;
    const char *name = node->args[0]->name;
    for (int i = 0; i < COUNT_OF(operators); i++)
        if (!strcmp(name + (*name == '.'), operators[i]))
            return true;
    return false;
}

static bool is_signed_literal(const Node *node) {
    return (node->kind == NODE_INT || node->kind == NODE_FLOAT || node->kind == NODE_FLOAT32) &&
           strchr("+-", node->span.source->text[node->span.begin]);
}

void refuse_idle_statement(Evaluator *ev, const Node *node) {
    const Frame *frame = ev->place.frame;
    bool is_kernel = frame && frame->method->kernel;
    while (is_kernel && (node->kind == NODE_AND || node->kind == NODE_OR))
        node = node->args[1];
    if (is_users(node) &&
        (applies_operator(node) || is_signed_literal(node) ||
         (is_kernel && (node->kind == NODE_REF || node->kind == NODE_COMPARISON))))
        report_idle(ev, node);
}

void refuse_mere_reads(Evaluator *ev, const Node *node, const Join *before) {
    const IrStmt *stmt = ev->place.block->last;
    if ((node->kind != NODE_CALL && node->kind != NODE_MACROCALL) || !is_users(node) ||
        applies_operator(node) || stmt == before->previous ||
        ev->trail.count != before->trail_mark || ev->failures)
        return;
    while (stmt && stmt != before->previous && stmt->kind == IR_LOAD)
        stmt = stmt->previous;
    if (stmt == before->previous)
        report_idle(ev, node);
}
