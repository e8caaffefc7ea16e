#include "syntax/literal.h"

#include "syntax/construct.h"
#include "syntax/unicode.h"

#include <ctype.h>
#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* ---- Numbers ---- */

/* The number as C spells it: without `_`, and with an ASCII minus. */
static char *plain_spelling(Arena *arena, Span span) {
    char *plain = arena_alloc(arena, (size_t)(span.end - span.begin) + 1), *next = plain;
    for (int i = span.begin; i < span.end; i++) {
        unsigned char byte = (unsigned char)span.source->text[i];
        if (byte >= 0xc0)
            *next++ = '-';
        else if (byte < 0x80 && byte != '_')
            *next++ = (char)byte;
    }
    return plain;
}

static Node *read_float(Parser *parser, Span span, char *plain, bool is_hexadecimal) {
    char *marker = is_hexadecimal ? NULL : strchr(plain, 'f');
    Node *node = node_new(parser->arena, marker ? NODE_FLOAT32 : NODE_FLOAT, span, 0);
    if (marker)
        *marker = 'e';
    node->real = marker ? (double)strtof(plain, NULL) : strtod(plain, NULL);
    if (isinf(node->real))
        syntax_error(parser, span, "`%s` is too large for a Float%d",
                     span_quote(parser->arena, span), marker ? 32 : 64);
    return node;
}

/* The count of digits sets the width, leading zeros included. */
static Node *read_unsigned(Parser *parser, Span span, const char *plain) {
    int digit_bits = plain[1] == 'x' ? 4 : plain[1] == 'o' ? 3 : 1;
    char *end = NULL;
    errno = 0;
    uint64_t value = strtoull(plain + 2, &end, 1 << digit_bits);
    if (*end)
        syntax_error(parser, span, "`%c` is not a digit in base %d", *end, 1 << digit_bits);
    int64_t bits = ((end - plain - 3) * digit_bits) + 1;
    if (errno || bits > 64)
        return make_unsupported(parser, span, "an integer of more than 64 bits");
    Node *node = node_new(parser->arena, NODE_UNSIGNED, span, 0);
    node->integer = (int64_t)value;
    node->width = 8;
    while (node->width < bits || (node->width < 64 && value >> node->width))
        node->width *= 2;
    return node;
}

static void check_final_point(Parser *parser, Span span) {
    const char *next = parser->source->text + span.end;
    int32_t code_point = code_point_at(next);
    if (next[-1] != '.' || !*next)
        return;
    if (strchr("+-*/\\^%<>=!&|(@", *next) || starts_name(code_point) ||
        (code_point >= 0x80 && wide_operator_kind(code_point)))
        syntax_error(parser, span,
                     "`%s` is ambiguous here; write `%s0`, or put a space before the point",
                     span_quote(parser->arena, span), span_quote(parser->arena, span));
}

Node *read_number(Parser *parser, Span span) {
    char *plain = plain_spelling(parser->arena, span);
    if (plain[1] == 'x' && strpbrk(plain, "pP"))
        return read_float(parser, span, plain, true);
    if (plain[1] == 'x' || plain[1] == 'o' || plain[1] == 'b')
        return read_unsigned(parser, span, plain);
    char *end = NULL;
    errno = 0;
    int64_t value = strtoll(plain, &end, 10);
    if (*end) {
        check_final_point(parser, span);
        return read_float(parser, span, plain, false);
    }
    if (errno)
        return make_unsupported(parser, span, "an integer of more than 64 bits");
    Node *node = node_new(parser->arena, NODE_INT, span, 0);
    node->integer = value;
    return node;
}

/* ---- Text ---- */

/* Turns the text between a pair of quotes into bytes, one stretch at a time. */
typedef struct {
    Parser *parser;
    Text bytes;
    bool is_raw;
    int margin; /* the indentation that a triple-quoted string loses */
} Decoder;

static int line_end_length(const char *text) {
    return *text == '\r' ? 1 + (text[1] == '\n') : *text == '\n';
}

static int indentation(const char *text) {
    return (int)strspn(text, " \t");
}

static void add_byte(Decoder *decoder, uint32_t byte) {
    text_append(&decoder->bytes, &(char){(char)byte}, 1);
}

/* Reads up to `most` digits, and returns how many there were. */
static int read_digits(const char *text, int most, int base, uint32_t *value) {
    char digits[9] = {0};
    int count = 0;
    for (; count < most && isxdigit((unsigned char)text[count]); count++) {
        if (base == 8 && text[count] > '7')
            break;
        digits[count] = text[count];
    }
    *value = (uint32_t)strtoul(digits, NULL, base);
    return count;
}

/* Adds what the backslash at `at` stands for, and returns the length of the sequence. */
static int decode_escape(Decoder *decoder, int at) {
    static const char letters[] = "abefnrtv\\\"'$`", meanings[] = "\a\b\033\f\n\r\t\v\\\"'$`";
    const Source *source = decoder->parser->source;
    const char *text = source->text + at + 1, *letter = *text ? strchr(letters, *text) : NULL;
    int line_end = line_end_length(text);
    if (line_end)
        return 1 + line_end + indentation(text + line_end);
    if (letter) {
        add_byte(decoder, (uint32_t)meanings[letter - letters]);
        return 2;
    }
    uint32_t value = 0;
    bool is_wide = *text == 'u' || *text == 'U', is_octal = !is_wide && *text != 'x';
    int most = *text == 'U' ? 8 : is_wide ? 4 : 2;
    int digits =
        is_octal ? read_digits(text, 3, 8, &value) : read_digits(text + 1, most, 16, &value);
    int length = 1 + !is_octal + digits;
    if (!digits || value > (is_wide ? 0x10ffffU : 0xffU)) {
        Span span = {source, at, at + (length > 2 ? length : 2)};
        syntax_error(decoder->parser, span, "`%s` is not an escape; write `\\\\` for a backslash",
                     span_quote(decoder->parser->arena, span));
    } else if (is_wide) {
        utf8proc_uint8_t encoded[4];
        utf8proc_ssize_t size = utf8proc_encode_char((int32_t)value, encoded);
        text_append(&decoder->bytes, (const char *)encoded, (size_t)size);
    } else {
        add_byte(decoder, value);
    }
    return length;
}

/* In a string macro, backslashes escape only before a quote. */
static int decode_raw_backslashes(Decoder *decoder, const char *text) {
    size_t count = strspn(text, "\\");
    text_append(&decoder->bytes, text, text[count] == '"' ? count / 2 : count);
    return (int)count;
}

static void decode(Decoder *decoder, int begin, int end) {
    const char *text = decoder->parser->source->text;
    for (int at = begin; at < end;) {
        int line_end = line_end_length(text + at);
        if (line_end) {
            at += line_end;
            if (!decoder->margin || indentation(text + at) >= decoder->margin)
                at += decoder->margin;
            add_byte(decoder, '\n');
        } else if (text[at] == '\\') {
            at += decoder->is_raw ? decode_raw_backslashes(decoder, text + at)
                                  : decode_escape(decoder, at);
        } else {
            int stop = at + 1;
            while (stop < end && text[stop] != '\\' && text[stop] != '\n' && text[stop] != '\r')
                stop++;
            text_append(&decoder->bytes, text + at, (size_t)(stop - at));
            at = stop;
        }
    }
}

static bool is_undecoded(const Node *piece) {
    return piece->kind == NODE_STRING && !piece->string.bytes;
}

/* The indentation that all lines share, but for the first and for empty ones. */
static int common_margin(const char *text, const Node *pieces) {
    const char *model = NULL;
    int margin = 0;
    for (int i = 0; i < pieces->count; i++) {
        Span span = pieces->args[i]->span;
        for (int at = span.begin; is_undecoded(pieces->args[i]) && at < span.end; at++) {
            const char *line = text + at + 1;
            if (line_end_length(text + at) != 1 || line_end_length(line))
                continue;
            int shared = 0;
            while (model && shared < margin && line[shared] == model[shared])
                shared++;
            margin = model ? shared : indentation(line);
            model = line;
        }
    }
    return margin;
}

static void take_bytes(Node *string, Decoder *decoder) {
    string->string.bytes = text_string(&decoder->bytes);
    string->string.length = (int)decoder->bytes.length;
    decoder->bytes = (Text){.arena = decoder->parser->arena};
}

static Node *decode_pieces(Parser *parser, Span span, Node *pieces, bool is_raw) {
    const char *text = parser->source->text;
    bool is_triple = span.end - span.begin >= 6 && !strncmp(text + span.begin, "\"\"\"", 3);
    Decoder decoder = {
        parser, {.arena = parser->arena}, is_raw, is_triple ? common_margin(text, pieces) : 0};
    Node *string = node_new(parser->arena, NODE_INTERPOLATED, span, 0);
    bool interpolates = false;
    for (int i = 0; i < pieces->count; i++) {
        Node *piece = pieces->args[i];
        if (!is_undecoded(piece)) {
            interpolates = true;
            extend(parser, string, piece, span);
            continue;
        }
        int begin = piece->span.begin;
        if (is_triple && i == 0 && line_end_length(text + begin))
            begin += line_end_length(text + begin) +
                     (indentation(text + begin + line_end_length(text + begin)) >= decoder.margin
                          ? decoder.margin
                          : 0);
        decode(&decoder, begin, piece->span.end);
        bool is_last = i + 1 == pieces->count;
        if (decoder.bytes.length && (is_last ? interpolates : !is_undecoded(pieces->args[i + 1]))) {
            take_bytes(piece, &decoder);
            extend(parser, string, piece, span);
        }
    }
    if (!interpolates) {
        string->kind = NODE_STRING;
        take_bytes(string, &decoder);
    }
    return string;
}

Node *finish_string(Parser *parser, Span span, Node *pieces) {
    return decode_pieces(parser, span, pieces, false);
}

Node *read_raw_string(Parser *parser, Span span) {
    const char *text = parser->source->text;
    Span quoted = span;
    while (text[quoted.end - 1] != '"')
        quoted.end--;
    int quotes = quoted.end - quoted.begin >= 6 && !strncmp(text + span.begin, "\"\"\"", 3) ? 3 : 1;
    Span inside = {span.source, quoted.begin + quotes, quoted.end - quotes};
    Node *piece = node_new(parser->arena, NODE_STRING, inside, 0), *suffix = NULL;
    if (quoted.end < span.end) {
        Decoder decoder = {parser, .bytes.arena = parser->arena};
        suffix = node_new(parser->arena, NODE_STRING, (Span){span.source, quoted.end, span.end}, 0);
        decode(&decoder, quoted.end, span.end);
        take_bytes(suffix, &decoder);
    }
    Node *string = decode_pieces(parser, quoted, &(Node){.count = 1, .args = &piece}, true);
    return make(parser, NODE_BLOCK, span, (Node *[]){string, suffix, NULL});
}

Node *read_character(Parser *parser, Span span) {
    Decoder decoder = {parser, .bytes.arena = parser->arena};
    decode(&decoder, span.begin + 1, span.end - 1);
    const char *bytes = text_string(&decoder.bytes);
    utf8proc_int32_t code_point = 0;
    utf8proc_ssize_t length = (utf8proc_ssize_t)decoder.bytes.length;
    utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)bytes, length, &code_point);
    if (size < 0)
        return make_unsupported(parser, span, "a character that is not Unicode");
    if (!length || size != length)
        syntax_error(parser, span,
                     "single quotes hold one character; write a string in double quotes");
    Node *node = node_new(parser->arena, NODE_CHAR, span, 0);
    node->integer = code_point;
    return node;
}
