/* Says why a token was refused, in terms of the likely mistake, and finds where to go on. */
#include "base/diagnostics.h"
#include "syntax/parser.h"
#include "syntax/unicode.h"

#include <ctype.h>
#include <string.h>

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r';
}

static int line_begin(const Source *source, int at) {
    while (at > 0 && !ends_line(source->text[at - 1]))
        at--;
    return at;
}

static int next_line(const Source *source, int at) {
    while (at < source->length && !ends_line(source->text[at]))
        at++;
    return at < source->length ? at + 1 : at;
}

static int indent_at(const Source *source, int line) {
    return (int)strspn(source->text + line, " \t");
}

static const char open_string_format[] = "this string is never closed with `%s`";

void syntax_error(Parser *parser, Span span, const char *format, ...) {
    if (parser->error_count++ >= MOST_ERRORS)
        return;
    Span runaway = parser->runaway;
    if (runaway.source && span.begin >= runaway.end &&
        line_begin(parser->source, span.begin) < runaway.end) {
        parser->is_lost = true;
        runaway.end = runaway.begin + 1;
        report_error(parser->workspace, runaway, open_string_format, "\"");
        return;
    }
    Text message = {.arena = parser->arena};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    report_error(parser->workspace, span, "%s", text_string(&message));
}

void report_too_deep(Parser *parser, Span span) {
    parser->error_count++;
    parser->is_lost = true;
    report_error(parser->workspace, span,
                 "this is nested or chained more than %d deep; split it into several statements",
                 DEEPEST_TREE);
}

static bool spells(const Token *token, const char *spelling) {
    size_t length = (size_t)(token->span.end - token->span.begin);
    return length == strlen(spelling) &&
           !memcmp(token->span.source->text + token->span.begin, spelling, length);
}

static const char comment_advice[] = "a comment starts with `#`, not `//`";

/* Words and signs from other languages. They are refused themselves, or the token after them is. */
static const char *habit_advice(const Token *token) {
    static const char *const habits[][2] = {
        {"elif", "write `elseif`, not `elif`"},
        {"elsif", "write `elseif`, not `elsif`"},
        {"def", "write `function`, not `def`"},
        {"lambda", "write `x -> ...`, not `lambda`"},
        {"and", "write `&&`, not `and`"},
        {"or", "write `||`, not `or`"},
        {"not", "write `!`, not `not`"},
        {"then", "no `then` goes after a condition"},
        {"//", comment_advice},
        {"++", "`++` does not increment; write `x += 1`"},
        {"double", "no `double` goes before a name; write `x = 1.0`"},
        {"float", "no `float` goes before a name; write `x = 1.0f0`"},
        {"int", "no `int` goes before a name; write `x = 1`"},
        {"void", "write `function`, not `void`"},
    };
    for (int i = 0; token->kind == TOKEN_NAME && i < COUNT_OF(habits); i++)
        if (spells(token, habits[i][0]))
            return habits[i][1];
    return NULL;
}

/* Whether only words stand between `//`, which is a division, and the token. */
static bool follows_slashes(const Token *token) {
    const char *text = token->span.source->text;
    int at = token->span.begin;
    while (at > 0 && (text[at - 1] == ' ' || isalnum((unsigned char)text[at - 1])))
        at--;
    return at >= 2 && !strncmp(text + at - 2, "//", 2);
}

static bool explain_habit(Parser *parser, const Token *token, const Token *before) {
    const Token *culprit = habit_advice(before) ? before : token;
    const char *advice = habit_advice(culprit);
    if (!advice && token->kind == TOKEN_NAME && follows_slashes(token))
        advice = comment_advice;
    if (!advice && token->kind == '{' && token->follows_space) {
        advice = "a block takes no `{`; it runs up to `end`";
        parser->is_lost = true;
    }
    if (advice)
        syntax_error(parser, culprit->span, "%s", advice);
    return advice;
}

/* The `@` of a macro is a token by itself, but says little without the name. */
static Span with_macro_name(Span span) {
    const char *text = span.source->text;
    while (text[span.begin] == '@' &&
           (isalnum((unsigned char)text[span.end]) || text[span.end] == '_'))
        span.end++;
    return span;
}

static char closer_of(int opener) {
    return (char)(opener == '(' ? ')' : opener == '[' ? ']' : '}');
}

/* By a plain count, which brackets in strings and comments may upset. */
static bool is_ever_closed(const Source *source, const Frame *frame) {
    int depth = 0;
    for (int at = frame->span.begin; at < source->length; at++) {
        depth +=
            (source->text[at] == frame->opener) - (source->text[at] == closer_of(frame->opener));
        if (!depth)
            return true;
    }
    return false;
}

/* The innermost frame that was open before the refused token, and that needs a closer. */
static const Frame *frame_before(const Parser *parser, const Token *token) {
    const Frame *frame = innermost_frame(parser);
    while (frame > parser->frames.items &&
           (frame->kind >= FRAME_MACRO || frame->span.begin >= token->span.begin))
        frame--;
    return frame;
}

static bool is_closer(int kind) {
    return kind == ')' || kind == ']' || kind == '}';
}

static bool explain_unclosed(Parser *parser, const Token *token, const Frame *frame) {
    bool at_end = token->kind == TOKEN_END_OF_FILE;
    if (frame->kind == FRAME_STRING) {
        parser->is_lost = true;
        syntax_error(parser, frame->span, open_string_format,
                     span_quote(parser->arena, frame->span));
        return true;
    }
    if (frame->kind == FRAME_BRACKETS) {
        if (is_closer(token->kind) && token->kind != closer_of(frame->opener) &&
            ends_operand(parser->before_previous.kind)) {
            syntax_error(parser, token->span, "`%c` does not match the `%c` before it", token->kind,
                         frame->opener);
            report_note(parser->workspace, frame->span, "this `%c` is still open", frame->opener);
            return true;
        }
        bool is_later_line = line_begin(parser->source, token->span.begin) > frame->span.begin;
        if (!at_end && !continues_block(token->kind) &&
            (!is_later_line || is_ever_closed(parser->source, frame)))
            return false;
        syntax_error(parser, frame->span, "this `%c` is never closed with `%c`", frame->opener,
                     closer_of(frame->opener));
        return true;
    }
    if (!at_end || frame == parser->frames.items)
        return false;
    if (parser->misaligned.span.begin > frame->span.begin)
        frame = &parser->misaligned;
    syntax_error(parser, frame->span, "this `%s` is never closed with `end`",
                 span_quote(parser->arena, frame->span));
    return true;
}

static void explain_unexpected(Parser *parser, const Token *token, const Token *before) {
    const char *spelling = span_quote(parser->arena, with_macro_name(token->span));
    const char *earlier = span_quote(parser->arena, before->span);
    const Frame *frame = frame_before(parser, token);
    bool ends_here = token->kind == TOKEN_END_OF_FILE || token->kind == TOKEN_NEWLINE;
    if (!ends_operand(before->kind) && before->kind != ';' && !continues_block(before->kind) &&
        *earlier)
        syntax_error(parser, ends_here || continues_block(token->kind) ? before->span : token->span,
                     "expected an expression after `%s`%s", earlier,
                     ends_here ? "" : format_text(parser->arena, ", not `%s`", spelling));
    else if (frame->open_conditionals)
        syntax_error(parser, token->span, "expected the `:` of `a ? b : c`");
    else if (frame->opener == TOKEN_FOR && parser->previous.kind == ';')
        syntax_error(parser, frame->span, "expected a variable and a range, as in `for i in 1:n`");
    else if (token->kind == ',' && frame->opener == '[')
        syntax_error(parser, token->span, "a matrix has spaces between its elements, not commas");
    else if (ends_here)
        syntax_error(parser, token->span, "the statement is incomplete");
    else if (is_closer(token->kind) || token->kind == TOKEN_END)
        syntax_error(parser, token->span, "this `%s` closes nothing", spelling);
    else if (continues_block(token->kind))
        syntax_error(parser, token->span, "this `%s` continues no open `%s`", spelling,
                     token->kind == TOKEN_ELSE || token->kind == TOKEN_ELSEIF ? "if" : "try");
    else if ((token->kind == '(' || token->kind == '[') && before->kind == TOKEN_NAME)
        syntax_error(parser, token->span, "no space may stand between `%s` and `%s`", earlier,
                     spelling);
    else if (before->kind == TOKEN_NAME && !starts_name(code_point_at(earlier)))
        syntax_error(parser, before->span, "`%s` needs an operand before it", earlier);
    else if (ends_operand(before->kind))
        syntax_error(parser, token->span, "unexpected `%s`; is %s missing%s?", spelling,
                     frame->kind == FRAME_BRACKETS ? "a comma or an operator" : "an operator",
                     *earlier ? format_text(parser->arena, " after `%s`", earlier) : " before it");
    else
        syntax_error(parser, token->span, "a statement cannot start with `%s`", spelling);
}

void explain_refusal(Parser *parser, bool is_first) {
    if (parser->previous.kind == TOKEN_GRAMMAR_error)
        return; /* it has been reported */
    /* An inserted token stands for the one that was held back. */
    Token token = parser->held, before = parser->before_previous;
    /* After a restart, the blocks and brackets that were open before it are unknown. */
    if (!is_first && (token.kind == TOKEN_END_OF_FILE || continues_block(token.kind) ||
                      (is_closer(token.kind) && before.kind == ';')))
        return;
    const Frame *frame = frame_before(parser, &token);
    if (frame->kind != FRAME_STRING && explain_habit(parser, &token, &before))
        return;
    if (!explain_unclosed(parser, &token, frame))
        explain_unexpected(parser, &token, &before);
}

/* Whether a line may leave a string or a comment open, or be inside one. */
static bool may_span_lines(const char *text, int begin, int end) {
    int quotes = 0;
    for (int at = begin; at < end; at++) {
        if (!strncmp(text + at, "#=", 2) || !strncmp(text + at, "\"\"\"", 3))
            return true;
        quotes += text[at] == '"';
        at += text[at] == '\\';
    }
    return quotes % 2;
}

/* The last character of a line's code, or 0 if it has none. */
static char last_of_code(const char *text, int begin, int end) {
    char last = 0;
    bool in_string = false;
    for (int at = begin; at < end && (in_string || text[at] != '#'); at++) {
        in_string ^= text[at] == '"';
        if (!strchr(" \t\r\n", text[at]))
            last = text[at];
    }
    return last;
}

/* That is the first line that is indented no more than the faulty statement, and that does not
 * follow an operator or a comma. */
int find_restart(const Parser *parser) {
    const Source *source = parser->source;
    int at = parser->held.span.begin, start = at;
    for (const Frame *frame = innermost_frame(parser); frame->kind != FRAME_BLOCK; frame--)
        start = frame->span.begin;
    int indent = indent_at(source, line_begin(source, start));
    bool is_continued = true;
    for (int line = line_begin(source, at); !parser->is_lost && line < source->length;) {
        int end = next_line(source, line);
        char last = last_of_code(source->text, line, end);
        if (line > at && last && !is_continued && indent_at(source, line) <= indent)
            return line;
        if (may_span_lines(source->text, line, end))
            break;
        if (last)
            is_continued = strchr(",([{=+-*/^&|?<>", last);
        line = end;
    }
    return -1;
}
