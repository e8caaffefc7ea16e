#include "io/format.h"

#include "core/buffer.h"
#include "io/show.h"
#include "io/unicode.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { LARGEST_WIDTH = 1 << 24, NO_PRECISION = -1 };

/* One conversion, such as `%-8.3f`. */
typedef struct Spec {
    bool left, plus, space, zero, alternate;
    int width, precision;
    char letter;
} Spec;

typedef struct Formatter {
    stc_string format;
    int64_t at;
    stc_items items;
    int64_t used;
    stc_text *text;
    stc_text body;     /* of the current conversion, before padding */
    const char *fault; /* the first thing that was wrong */
} Formatter;

static void refuse(Formatter *formatter, const char *fault) {
    if (!formatter->fault)
        formatter->fault = fault;
}

/* Takes the next byte if it is one of `choices`, or else gives 0. */
static char accept(Formatter *formatter, const char *choices) {
    if (formatter->at == formatter->format.length)
        return 0;
    char byte = formatter->format.bytes[formatter->at];
    if (!byte || !strchr(choices, byte))
        return 0;
    formatter->at++;
    return byte;
}

static stc_item next_item(Formatter *formatter) {
    if (formatter->used < formatter->items.count)
        return formatter->items.items[formatter->used++];
    refuse(formatter, "needs more arguments");
    return (stc_item)STC_INT_ITEM(0);
}

static bool is_float(const stc_item *item) {
    return item->kind == STC_ITEM_F32 || item->kind == STC_ITEM_F64;
}

/* A width or precision: digits, or a `*` that stands for an item. */
static int read_count(Formatter *formatter) {
    int64_t count = 0;
    if (accept(formatter, "*")) {
        stc_item item = next_item(formatter);
        if (is_float(&item) || item.kind == STC_ITEM_TEXT)
            refuse(formatter, "needs an integer for `*`");
        else
            count = item.as.integer;
    } else {
        for (char digit; count <= LARGEST_WIDTH && (digit = accept(formatter, "0123456789"));)
            count = 10 * count + (digit - '0');
    }
    if (count >= -LARGEST_WIDTH && count <= LARGEST_WIDTH)
        return (int)count;
    refuse(formatter, "has a width or precision above 16777216");
    return 0;
}

static Spec read_spec(Formatter *formatter) {
    Spec spec = {0};
    for (char flag; (flag = accept(formatter, "-+ 0#"));) {
        spec.left |= flag == '-';
        spec.plus |= flag == '+';
        spec.space |= flag == ' ';
        spec.zero |= flag == '0';
        spec.alternate |= flag == '#';
    }
    spec.width = read_count(formatter);
    if (spec.width < 0) {
        spec.left = true;
        spec.width = -spec.width;
    }
    spec.precision = accept(formatter, ".") ? read_count(formatter) : NO_PRECISION;
    while (accept(formatter, "hlLjqtz"))
        continue;
    spec.letter = accept(formatter, "diuoxXeEfFgGaAcCsSr");
    if (!spec.letter)
        refuse(formatter, formatter->at == formatter->format.length ? "ends inside a conversion"
                                                                    : "has an unknown conversion");
    return spec;
}

/* Writes a sign, a prefix and the body, which takes `columns`, in the width of the conversion. */
static void write_padded(Formatter *formatter, Spec spec, const char *sign, const char *prefix,
                         size_t columns) {
    size_t taken = strlen(sign) + strlen(prefix) + columns;
    size_t padding = (size_t)spec.width > taken ? (size_t)spec.width - taken : 0;
    stc_text *text = formatter->text;
    stc_text_repeat(text, ' ', spec.left || spec.zero ? 0 : padding);
    stc_text_add(text, sign);
    stc_text_add(text, prefix);
    stc_text_repeat(text, '0', !spec.left && spec.zero ? padding : 0);
    stc_text_append(text, formatter->body.bytes, formatter->body.length);
    stc_text_repeat(text, ' ', spec.left ? padding : 0);
}

static const char *sign_of(Spec spec, bool is_negative) {
    return is_negative ? "-" : spec.plus ? "+" : spec.space ? " " : "";
}

/* Unlike C, Julia gives a negative number its sign in every base. */
static void write_integer(Formatter *formatter, Spec spec, const stc_item *item) {
    bool is_negative = item->kind == STC_ITEM_INT && item->as.integer < 0;
    uint64_t magnitude = is_negative ? 0 - (uint64_t)item->as.integer : (uint64_t)item->as.integer;
    int digits = spec.precision > 0 ? spec.precision : 1;
    stc_text *body = &formatter->body;
    const char *prefix = "";
    if (spec.letter == 'o') {
        stc_text_printf(body, "%.*" PRIo64, digits, magnitude);
        prefix = "0";
    } else if (spec.letter == 'x') {
        stc_text_printf(body, "%.*" PRIx64, digits, magnitude);
        prefix = "0x";
    } else if (spec.letter == 'X') {
        stc_text_printf(body, "%.*" PRIX64, digits, magnitude);
        prefix = "0X";
    } else {
        stc_text_printf(body, "%.*" PRIu64, digits, magnitude);
    }
    spec.zero &= spec.precision <= 0;
    write_padded(formatter, spec, sign_of(spec, is_negative), spec.alternate ? prefix : "",
                 body->length);
}

static void write_float(Formatter *formatter, Spec spec, const stc_item *item) {
    double value = is_float(item)                ? item->as.real
                   : item->kind == STC_ITEM_UINT ? (double)(uint64_t)item->as.integer
                                                 : (double)item->as.integer;
    stc_text *body = &formatter->body;
    const char *prefix = "";
    if (isfinite(value)) {
        /* A `-` changes nothing without a width. */
        const char conversion[] = {'%', spec.alternate ? '#' : '-', '.', '*', spec.letter, 0};
        stc_text_printf(body, conversion, spec.precision, fabs(value));
        if ((spec.letter == 'a' || spec.letter == 'A') && !body->is_incomplete) {
            prefix = spec.letter == 'a' ? "0x" : "0X";
            body->length -= 2;
            memmove(body->bytes, body->bytes + 2, body->length);
        }
    } else {
        stc_text_add(body, isnan(value) ? "NaN" : "Inf");
    }
    write_padded(formatter, spec, sign_of(spec, signbit(value) && !isnan(value)), prefix,
                 body->length);
}

/* Writes the characters of the body that fit in as many columns as the precision allows. */
static void write_characters(Formatter *formatter, Spec spec) {
    stc_text *body = &formatter->body;
    size_t columns = 0;
    for (size_t at = 0; at < body->length && (spec.width || spec.precision >= 0);) {
        stc_character character = stc_decode(body->bytes + at, body->length - at);
        size_t wider = columns + (size_t)stc_columns(character.code);
        if (spec.precision >= 0 && wider > (size_t)spec.precision) {
            body->length = at;
            break;
        }
        columns = wider;
        at += (size_t)character.length;
    }
    spec.zero = false;
    write_padded(formatter, spec, "", "", columns);
}

static void write_string(Formatter *formatter, Spec spec, const stc_item *item) {
    bool as_code = spec.letter == 'r';
    const char *quote = spec.alternate && !as_code && item->kind == STC_ITEM_TEXT ? "\"" : "";
    stc_text_add(&formatter->body, quote);
    stc_show(&formatter->body, item, as_code);
    stc_text_add(&formatter->body, quote);
    write_characters(formatter, spec);
}

static void write_character(Formatter *formatter, Spec spec, const stc_item *item) {
    if (item->kind == STC_ITEM_TEXT && item->as.text.length) {
        stc_character first = stc_decode(item->as.text.bytes, (size_t)item->as.text.length);
        stc_text_append(&formatter->body, item->as.text.bytes, (size_t)first.length);
    } else if (item->kind != STC_ITEM_TEXT && !is_float(item) &&
               (uint64_t)item->as.integer <= STC_LAST_CODE_POINT) {
        stc_encode(&formatter->body, (int32_t)item->as.integer);
    } else {
        refuse(formatter, "needs a character for `%c`");
    }
    spec.precision = NO_PRECISION;
    write_characters(formatter, spec);
}

static void write_conversion(Formatter *formatter) {
    Spec spec = read_spec(formatter);
    stc_item item = next_item(formatter);
    if (formatter->fault)
        return;
    formatter->body.length = 0;
    if (strchr("sSr", spec.letter)) {
        write_string(formatter, spec, &item);
    } else if (strchr("cC", spec.letter)) {
        write_character(formatter, spec, &item);
    } else if (item.kind == STC_ITEM_TEXT) {
        refuse(formatter, "needs a number where it got a string");
    } else if (strchr("eEfFgGaA", spec.letter)) {
        write_float(formatter, spec, &item);
    } else if (is_float(&item)) {
        spec.zero &= spec.precision <= 0;
        spec.letter = 'f';
        spec.precision = 0;
        write_float(formatter, spec, &item);
    } else {
        write_integer(formatter, spec, &item);
    }
}

static void write_all(Formatter *formatter) {
    while (formatter->at < formatter->format.length && !formatter->fault) {
        const char *rest = formatter->format.bytes + formatter->at;
        size_t length = (size_t)(formatter->format.length - formatter->at);
        const char *percent = memchr(rest, '%', length);
        size_t plain = percent ? (size_t)(percent - rest) : length;
        stc_text_append(formatter->text, rest, plain);
        formatter->at += (int64_t)plain;
        if (!accept(formatter, "%"))
            break;
        if (accept(formatter, "%"))
            stc_text_add(formatter->text, "%");
        else
            write_conversion(formatter);
    }
    if (formatter->used < formatter->items.count)
        refuse(formatter, "takes fewer arguments");
}

stc_status stc_format_text(stc_context *ctx, stc_text *text, stc_string format, stc_items items) {
    Formatter formatter = {.format = format, .items = items, .text = text};
    locale_t callers_locale = uselocale(ctx->c_locale);
    write_all(&formatter);
    uselocale(callers_locale);
    bool is_incomplete = text->is_incomplete || formatter.body.is_incomplete;
    stc_text_free(&formatter.body);
    if (!is_incomplete && !formatter.fault)
        return STC_OK;
    stc_text quoted = {0};
    stc_show(&quoted, &(stc_item)STC_TEXT_ITEM(format), true);
    stc_status status =
        is_incomplete || quoted.is_incomplete
            ? stc_out_of_memory(ctx)
            : stc_error(ctx, STC_ERROR_ARGUMENT, "the format %s %s", quoted.bytes, formatter.fault);
    stc_text_free(&quoted);
    stc_text_free(text);
    return status;
}

stc_status stc_format(stc_context *ctx, stc_string *result, stc_string format, stc_items items) {
    stc_text text = {0};
    stc_status status = stc_format_text(ctx, &text, format, items);
    return status ? status : stc_string_from_text(ctx, result, &text);
}

stc_status stc_fail(stc_context *ctx, const stc_site *site, stc_string format, stc_items items) {
    stc_text text = {0};
    if (stc_format_text(ctx, &text, format, items) == STC_OK)
        stc_error(ctx, STC_ERROR_PROGRAM, "%s", text.bytes ? text.bytes : "");
    stc_text_free(&text);
    return stc_locate(ctx, site);
}
