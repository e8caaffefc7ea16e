#include "io/show.h"

#include "io/unicode.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* digits * 10^exponent */
typedef struct Decimal {
    uint64_t digits;
    int exponent;
} Decimal;

static Decimal round_to_digits(double value, int count) {
    char written[48];
    snprintf(written, sizeof written, "%.*e", count - 1, value);
    const char *mark = strrchr(written, 'e');
    Decimal decimal = {0, (int)strtol(mark + 1, NULL, 10) - (count - 1)};
    for (const char *c = written; c < mark; c++)
        if (*c >= '0' && *c <= '9')
            decimal.digits = 10 * decimal.digits + (uint64_t)(*c - '0');
    return decimal;
}

static double read_back(Decimal decimal, bool is_single) {
    char written[48];
    snprintf(written, sizeof written, "%" PRIu64 "e%d", decimal.digits, decimal.exponent);
    return is_single ? strtof(written, NULL) : strtod(written, NULL);
}

/* The fewest digits that read back as a positive value, and of those the nearest. */
static Decimal shortest_decimal(double value, bool is_single) {
    /* A normal value that needs fewer digits than its type always keeps shows them, then zeros. */
    bool is_normal = value >= (is_single ? FLT_MIN : DBL_MIN);
    int kept = is_single ? FLT_DIG : DBL_DIG;
    Decimal decimal = {0};
    for (int count = is_normal ? kept : 1; count <= DBL_DECIMAL_DIG; count++) {
        decimal = round_to_digits(value, count);
        double nearest = read_back(decimal, is_single);
        if (nearest == value)
            break;
        /* Above a power of two the gap is twice as wide, so the farther neighbour may serve. */
        decimal.digits++;
        if (nearest < value && read_back(decimal, is_single) == value)
            break;
    }
    for (; decimal.digits % 10 == 0; decimal.digits /= 10)
        decimal.exponent++;
    return decimal;
}

static void show_float(stc_text *text, double value, bool is_single, bool has_suffix) {
    if (signbit(value) && !isnan(value))
        stc_text_add(text, "-");
    if (!isfinite(value)) {
        stc_text_printf(text, "%s%s", isnan(value) ? "NaN" : "Inf", has_suffix ? "32" : "");
        return;
    }
    Decimal decimal = value == 0 ? (Decimal){0, 0} : shortest_decimal(fabs(value), is_single);
    char digits[24];
    int count = snprintf(digits, sizeof digits, "%" PRIu64, decimal.digits);
    int point = count + decimal.exponent; /* how many digits stand before it */
    if (point < -3 || point > 6) {
        stc_text_printf(text, "%c.%s%c%d", digits[0], count > 1 ? digits + 1 : "0",
                        has_suffix ? 'f' : 'e', point - 1);
        return;
    }
    if (point <= 0)
        stc_text_printf(text, "0.%.*s%s", -point, "000", digits);
    else if (point < count)
        stc_text_printf(text, "%.*s.%s", point, digits, digits + point);
    else
        stc_text_printf(text, "%s%.*s.0", digits, point - count, "00000");
    if (has_suffix)
        stc_text_add(text, "f0");
}

/* Controls beyond ASCII, and blanks that would pass for nothing. */
static bool is_invisible(int32_t code) {
    return (code >= 0x80 && code < 0xA0) || code == 0xAD || (code >= 0x200B && code <= 0x200F) ||
           (code >= 0x2028 && code <= 0x202E) || (code >= 0xD800 && code <= 0xF8FF) ||
           code == 0xFEFF;
}

/* An escape is written in full where the `next` byte would otherwise join it. */
static void show_character(stc_text *text, const char *bytes, stc_character character, char next) {
    static const char special[] = "\"\\$\a\b\t\n\v\f\r\033", letters[] = "\"\\$abtnvfre";
    int32_t code = character.code;
    const char *found = code > 0 && code < 0x80 ? strchr(special, code) : NULL;
    if (found)
        stc_text_printf(text, "\\%c", letters[found - special]);
    else if (code == 0 && (next < '0' || next > '7'))
        stc_text_add(text, "\\0");
    else if (code < 0x20 || code == 0x7F)
        stc_text_printf(text, "\\x%02x", (unsigned char)*bytes);
    else if (is_invisible(code))
        stc_text_printf(text, "\\u%0*x", next && strchr("0123456789abcdefABCDEF", next) ? 4 : 2,
                        (unsigned)code);
    else
        stc_text_append(text, bytes, (size_t)character.length);
}

static void show_quoted(stc_text *text, stc_string string) {
    stc_text_add(text, "\"");
    for (int64_t at = 0; at < string.length;) {
        const char *bytes = string.bytes + at;
        stc_character character = stc_decode(bytes, (size_t)(string.length - at));
        at += character.length;
        show_character(text, bytes, character, (char)(at < string.length ? string.bytes[at] : 0));
    }
    stc_text_add(text, "\"");
}

void stc_show(stc_text *text, const stc_item *item, bool as_code) {
    switch (item->kind) {
    case STC_ITEM_BOOL: stc_text_add(text, item->as.integer ? "true" : "false"); break;
    case STC_ITEM_INT: stc_text_printf(text, "%" PRId64, item->as.integer); break;
    case STC_ITEM_UINT:
        if (as_code)
            stc_text_printf(text, "0x%0*" PRIx64, item->bits / 4, (uint64_t)item->as.integer);
        else
            stc_text_printf(text, "%" PRIu64, (uint64_t)item->as.integer);
        break;
    case STC_ITEM_F32: show_float(text, (float)item->as.real, true, as_code); break;
    case STC_ITEM_F64: show_float(text, item->as.real, false, false); break;
    case STC_ITEM_TEXT:
        if (as_code)
            show_quoted(text, item->as.text);
        else
            stc_text_append(text, item->as.text.bytes, (size_t)item->as.text.length);
        break;
    }
}
