#include "base/source.h"

#include "base/text.h"

enum { LONGEST_QUOTE = 60, EXCERPT_MARGIN = 120 };

static bool continues_character(char byte) {
    return ((unsigned char)byte & 0xc0) == 0x80;
}

static bool ends_line(char byte) {
    return byte == '\n' || byte == '\r';
}

Source *source_new(Arena *arena, const char *path, const char *text, int length) {
    Source *source = NEW(arena, Source);
    *source = (Source){.path = path, .text = text, .length = length};
    PUSH(arena, source->line_starts, 0);
    for (int i = 0; i < length; i++)
        if (text[i] == '\n' || (text[i] == '\r' && text[i + 1] != '\n'))
            PUSH(arena, source->line_starts, i + 1);
    return source;
}

static int line_index(Span span) {
    int low = 0, high = span.source->line_starts.count - 1;
    while (low < high) {
        int middle = (low + high + 1) / 2;
        if (span.source->line_starts.items[middle] <= span.begin)
            low = middle;
        else
            high = middle - 1;
    }
    return low;
}

Position span_position(Span span) {
    int line = line_index(span), column = 1;
    for (int i = span.source->line_starts.items[line]; i < span.begin; i++)
        column += !continues_character(span.source->text[i]);
    return (Position){line + 1, column};
}

Span span_join(Span first, Span last) {
    if (first.source == last.source && last.end > first.end)
        first.end = last.end;
    return first;
}

/* The end of the line that holds `begin`, or of a character near `limit` if that is sooner. */
static int stop_at(const Source *source, int begin, int limit) {
    int end = begin;
    while (end < source->length && !ends_line(source->text[end]) &&
           (end < limit || continues_character(source->text[end])))
        end++;
    return end;
}

const char *span_quote(Arena *arena, Span span) {
    if (!span.source)
        return "";
    int limit = span.end < span.begin + LONGEST_QUOTE ? span.end : span.begin + LONGEST_QUOTE;
    int end = stop_at(span.source, span.begin, limit);
    return format_text(arena, "%.*s%s", end - span.begin, span.source->text + span.begin,
                       end < span.end ? "..." : "");
}

const char *span_excerpt(Arena *arena, Span span) {
    const char *text = span.source->text;
    int line = line_index(span), begin = span.source->line_starts.items[line];
    if (begin < span.begin - EXCERPT_MARGIN)
        begin = span.begin - EXCERPT_MARGIN;
    while (begin < span.begin && continues_character(text[begin]))
        begin++;
    int end = stop_at(span.source, begin, span.begin + EXCERPT_MARGIN);
    Text excerpt = {.arena = arena};
    text_printf(&excerpt, "%5d | ", line + 1);
    for (int i = begin; i < end; i++) /* control characters would steer the terminal */
        text_append(&excerpt, (unsigned char)text[i] < ' ' && text[i] != '\t' ? "?" : &text[i], 1);
    text_add(&excerpt, "\n      | ");
    for (int i = begin; i < span.begin; i++)
        if (!continues_character(text[i]))
            text_add(&excerpt, text[i] == '\t' ? "\t" : " ");
    text_add(&excerpt, "^");
    for (int i = span.begin + 1; i < span.end && i < end; i++)
        if (!continues_character(text[i]))
            text_add(&excerpt, "~");
    text_add(&excerpt, "\n");
    return text_string(&excerpt);
}
