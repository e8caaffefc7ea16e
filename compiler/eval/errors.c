#include "eval/errors.h"

#include "eval/flow.h"
#include "eval/outline.h"

#include <stdlib.h>
#include <string.h>

Outcome attempt(Evaluator *ev, Task task, Value **result) {
    Place place = ev->place;
    Handler handler = {.outer = ev->handler};
    ev->handler = &handler;
    if (!setjmp(handler.landing)) {
        Value *value = task.run(ev, task.data);
        if (result)
            *result = value;
        ev->thrown = COMPLETED;
    }
    ev->handler = handler.outer;
    ev->place = place;
    return ev->thrown;
}

void unwind(Evaluator *ev, Outcome outcome) {
    ev->thrown = outcome;
    longjmp(ev->handler->landing, 1);
}

/* A message from the standard library does not know the user's words, so they are added. */
PRINTF_LIKE(2, 0)
static const char *compose(Evaluator *ev, const char *format, va_list arguments) {
    Text text = {.arena = ev->arena};
    text_vprintf(&text, format, arguments);
    if (!ev->place.in_stdlib || !ev->place.where.source)
        return text_string(&text);
    bool asks = text.length && text_string(&text)[text.length - 1] == '?';
    text_printf(&text, asks ? " (in `%s`)" : ", in `%s`", span_quote(ev->arena, ev->place.where));
    return text_string(&text);
}

/* For work on the standard library, whose lines users are never shown. */
static void trace_library(Evaluator *ev) {
    if (!getenv("STENCILC_TRACE_STDLIB") || !ev->place.node)
        return;
    report_note(ev->workspace, ev->place.node->span, "while evaluating this");
    for (const Frame *frame = ev->place.frame; frame; frame = frame->caller)
        report_note(ev->workspace, frame->method->span, "in this method");
}

void finish_failure(Evaluator *ev) {
    trace_library(ev);
    report_trace(ev->workspace, ev->place.trace);
    unwind(ev, error_count(ev->workspace) >= MOST_ERRORS ? ABORTED : FAILED);
}

void fail(Evaluator *ev, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_error(ev->workspace, ev->place.where, "%s", compose(ev, format, arguments));
    va_end(arguments);
    finish_failure(ev);
}

void fail_at(Evaluator *ev, const Node *node, const char *format, ...) {
    if (is_users(node)) {
        ev->place.where = node->span;
        ev->place.in_stdlib = false;
    }
    va_list arguments;
    va_start(arguments, format);
    const char *message = compose(ev, format, arguments);
    va_end(arguments);
    fail(ev, "%s", message);
}

void warn(Evaluator *ev, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_warning(ev->workspace, ev->place.where, "%s", compose(ev, format, arguments));
    va_end(arguments);
    report_trace(ev->workspace, ev->place.trace);
}

void give_up(Evaluator *ev, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report_error(ev->workspace, ev->place.where, "%s", compose(ev, format, arguments));
    va_end(arguments);
    report_trace(ev->workspace, ev->place.trace);
    unwind(ev, ABORTED);
}

void need_constant(Evaluator *ev, const char *what) {
    if (ev->place.retries)
        unwind(ev, NEEDS_CONSTANT);
    fail(ev, "%s must be known at compile time", what);
}

void need_host(Evaluator *ev, const char *what) {
    if (ev->place.activation->is_implicit)
        unwind(ev, NEEDS_HOST);
    fail(ev, "a kernel cannot %s", what);
}

void tick(Evaluator *ev) {
    if (++ev->steps > MOST_STEPS)
        give_up(ev, "this takes too long to compile: is there an endless loop in a macro?");
    if (ev->arena->used > MOST_BYTES)
        give_up(ev,
                "this takes over %d MB to compile: does a macro, loop or recursion unfold "
                "without end?",
                MOST_BYTES >> 20);
}

bool is_users(const Node *node) {
    return node->span.source && !node->span.source->is_stdlib;
}

const char *quote(Evaluator *ev, const Node *node) {
    if (node->kind == NODE_NAME)
        return node->name;
    return span_quote(ev->arena, is_users(node) ? node->span : ev->place.where);
}

Checkpoint checkpoint(Evaluator *ev) {
    return (Checkpoint){join_begin(ev), ev->workspace->diagnostics.count, ev->specializations.count,
                        ev->failures};
}

void go_back(Evaluator *ev, const Checkpoint *checkpoint) {
    const Join *join = &checkpoint->join;
    undo_changes(ev, join);
    ev->edges.count = join->edge_mark;
    while (join->block->last != join->previous)
        ir_remove(join->block->last);
    ev->workspace->diagnostics.count = checkpoint->diagnostics;
    ev->failures = checkpoint->failures;
    forget_specializations(ev, checkpoint->specializations);
}

const char *first_error_since(Evaluator *ev, const Checkpoint *checkpoint) {
    static const char marker[] = ": error: ";
    for (int i = checkpoint->diagnostics; i < ev->workspace->diagnostics.count; i++) {
        const Diagnostic *diagnostic = &ev->workspace->diagnostics.items[i];
        const char *message = strstr(text_string(&diagnostic->text), marker);
        if (diagnostic->is_error && message) {
            message += sizeof marker - 1;
            return format_text(ev->arena, "%.*s", (int)strcspn(message, "\n"), message);
        }
    }
    return "it needs the running program";
}
