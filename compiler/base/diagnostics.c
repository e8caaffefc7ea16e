#include "base/diagnostics.h"

#include <ctype.h>
#include <string.h>

enum { LONGEST_TRACE = 8, LONGEST_SUGGESTION = 48 };

PRINTF_LIKE(4, 0)
static void write_message(Text *text, Span span, const char *severity, const char *format,
                          va_list arguments) {
    if (span.source) {
        Position position = span_position(span);
        text_printf(text, "%s:%d:%d: %s: ", span.source->path, position.line, position.column,
                    severity);
    } else {
        text_printf(text, "stencilc: %s: ", severity);
    }
    text_vprintf(text, format, arguments);
    text_add(text, "\n");
    if (span.source)
        text_add(text, span_excerpt(text->arena, span));
}

static bool is_wanted(const Workspace *workspace, bool is_error, Span span) {
    int alike = 0;
    for (int i = 0; i < workspace->diagnostics.count; i++) {
        const Diagnostic *earlier = &workspace->diagnostics.items[i];
        if (earlier->is_error != is_error)
            continue;
        if (span.source && earlier->span.source == span.source && earlier->span.begin == span.begin)
            return false;
        alike++;
    }
    return alike < (is_error ? MOST_ERRORS : MOST_WARNINGS);
}

PRINTF_LIKE(4, 0)
static void report(Workspace *workspace, bool is_error, Span span, const char *format,
                   va_list arguments) {
    workspace->last_was_dropped = !is_wanted(workspace, is_error, span);
    if (workspace->last_was_dropped)
        return;
    Diagnostic diagnostic = {is_error, span, {.arena = &workspace->arena}};
    write_message(&diagnostic.text, span, is_error ? "error" : "warning", format, arguments);
    PUSH(&workspace->arena, workspace->diagnostics, diagnostic);
}

void report_error(Workspace *workspace, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(workspace, true, span, format, arguments);
    va_end(arguments);
}

void report_warning(Workspace *workspace, Span span, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    report(workspace, workspace->warnings_are_errors, span, format, arguments);
    va_end(arguments);
}

void report_note(Workspace *workspace, Span span, const char *format, ...) {
    if (workspace->last_was_dropped || !workspace->diagnostics.count)
        return;
    Diagnostic *last = &workspace->diagnostics.items[workspace->diagnostics.count - 1];
    va_list arguments;
    va_start(arguments, format);
    write_message(&last->text, span, "note", format, arguments);
    va_end(arguments);
}

void report_trace(Workspace *workspace, const Trace *trace) {
    for (int shown = 0; trace && shown < LONGEST_TRACE; trace = trace->outer) {
        bool repeats = trace->outer && trace->outer->span.source == trace->span.source &&
                       trace->outer->span.begin == trace->span.begin;
        if (repeats || !trace->span.source || trace->span.source->is_stdlib)
            continue;
        report_note(workspace, trace->span, "in this %s `%s`", trace->verb, trace->callee);
        shown++;
    }
}

int error_count(const Workspace *workspace) {
    int count = 0;
    for (int i = 0; i < workspace->diagnostics.count; i++)
        count += workspace->diagnostics.items[i].is_error;
    return count;
}

void print_diagnostics(const Workspace *workspace, FILE *stream) {
    for (int errors = 1; errors >= 0; errors--)
        for (int i = 0; i < workspace->diagnostics.count; i++)
            if (workspace->diagnostics.items[i].is_error == errors)
                fputs(text_string(&workspace->diagnostics.items[i].text), stream);
}

static int least(int a, int b) {
    return a < b ? a : b;
}

/* Edits from one word to the other, counting 2 each, a swap of neighbours too, and 1 for case. */
static int edit_distance(const char *a, int a_length, const char *b, int b_length) {
    int cost[LONGEST_SUGGESTION + 1][LONGEST_SUGGESTION + 1];
    for (int i = 0; i <= a_length; i++)
        for (int j = 0; j <= b_length; j++) {
            if (!i || !j) {
                cost[i][j] = 2 * (i + j);
                continue;
            }
            int x = (unsigned char)a[i - 1], y = (unsigned char)b[j - 1];
            int change = (x != y) + (tolower(x) != tolower(y));
            cost[i][j] =
                least(cost[i - 1][j - 1] + change, 2 + least(cost[i - 1][j], cost[i][j - 1]));
            if (i > 1 && j > 1 && a[i - 1] == b[j - 2] && a[i - 2] == b[j - 1])
                cost[i][j] = least(cost[i][j], cost[i - 2][j - 2] + 2);
        }
    return cost[a_length][b_length];
}

void suggestion_consider(Suggestion *suggestion, const char *candidate) {
    size_t wanted_length = strlen(suggestion->wanted), length = strlen(candidate);
    if (wanted_length > LONGEST_SUGGESTION || length > LONGEST_SUGGESTION ||
        (*suggestion->wanted == '@') != (*candidate == '@'))
        return;
    int distance = edit_distance(suggestion->wanted, (int)wanted_length, candidate, (int)length);
    int allowed = wanted_length < 2 ? 1 : 2 * (((int)wanted_length + 3) / 4);
    if (distance && distance <= allowed && (!suggestion->best || distance < suggestion->distance)) {
        suggestion->best = candidate;
        suggestion->distance = distance;
    }
}

const char *suggestion_text(Arena *arena, const Suggestion *suggestion) {
    return suggestion->best ? format_text(arena, "; did you mean `%s`?", suggestion->best) : "";
}
