/* Numbers from text, as Julia's `tryparse` reads them. Text that is no number gives zero. */
#include "core/context.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static bool is_space(char byte) {
    return byte == ' ' || (byte >= '\t' && byte <= '\r');
}

static void drop(stc_string *text, int64_t count) {
    text->bytes += count;
    text->length -= count;
}

static stc_string trimmed(stc_string text) {
    while (text.length && is_space(text.bytes[0]))
        drop(&text, 1);
    while (text.length && is_space(text.bytes[text.length - 1]))
        text.length--;
    return text;
}

static int digit_value(char byte) {
    int letter = byte | 0x20;
    if (byte >= '0' && byte <= '9')
        return byte - '0';
    return letter >= 'a' && letter <= 'f' ? letter - 'a' + 10 : 16;
}

static int take_base(stc_string *text) {
    if (text->length < 2 || text->bytes[0] != '0')
        return 10;
    char mark = text->bytes[1];
    int base = mark == 'x' ? 16 : mark == 'o' ? 8 : mark == 'b' ? 2 : 10;
    if (base != 10)
        drop(text, 2);
    return base;
}

stc_status stc_parse_int(stc_context *ctx, bool *valid, int64_t *result, stc_string text) {
    (void)ctx;
    text = trimmed(text);
    int sign = 1;
    if (text.length && (text.bytes[0] == '-' || text.bytes[0] == '+')) {
        sign = text.bytes[0] == '-' ? -1 : 1;
        drop(&text, 1);
        text = trimmed(text);
    }
    int base = take_base(&text);
    int64_t value = 0;
    *valid = text.length > 0;
    for (int64_t i = 0; *valid && i < text.length; i++) {
        int digit = digit_value(text.bytes[i]);
        *valid = digit < base && !__builtin_mul_overflow(value, base, &value) &&
                 !__builtin_add_overflow(value, sign * digit, &value);
    }
    *result = *valid ? value : 0;
    return STC_OK;
}

/* A number too large or too small for the type is not valid. */
static stc_status parse_float(stc_context *ctx, bool *valid, double *result, stc_string text,
                              bool is_single) {
    text = trimmed(text);
    stc_text copy = {0};
    stc_text_append(&copy, text.bytes, (size_t)text.length);
    if (copy.is_incomplete)
        return stc_out_of_memory(ctx);
    locale_t callers_locale = uselocale(ctx->c_locale);
    char *end;
    errno = 0;
    double value = is_single ? strtof(copy.bytes, &end) : strtod(copy.bytes, &end);
    bool is_out_of_range = errno == ERANGE && (value == 0 || isinf(value));
    uselocale(callers_locale);
    *valid = copy.length && end == copy.bytes + copy.length && !is_out_of_range;
    *result = *valid ? value : 0;
    stc_text_free(&copy);
    return STC_OK;
}

stc_status stc_parse_f64(stc_context *ctx, bool *valid, double *result, stc_string text) {
    return parse_float(ctx, valid, result, text, false);
}

stc_status stc_parse_f32(stc_context *ctx, bool *valid, float *result, stc_string text) {
    double value = 0;
    stc_status status = parse_float(ctx, valid, &value, text, true);
    if (!status)
        *result = (float)value;
    return status;
}
