#include "support.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <spawn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

#define INT STC_INT_ITEM
#define F32 STC_F32_ITEM
#define F64 STC_F64_ITEM
#define TEXT(literal) STC_TEXT_ITEM(STC_TEXT(literal))

#define assert_format(expected, format, ...)                                                       \
    assert_string_equal(formatted(*state, format, STC_ITEMS(__VA_ARGS__)).bytes, expected)

static ShortText formatted(stc_context *ctx, const char *format, stc_items items) {
    stc_string result;
    assert_ok(stc_format(ctx, &result, borrow_text(format), items));
    return take_text(&result);
}

static void floats_print_as_in_julia(void **state) {
    assert_format("1.0e-5 0.0001 0.00123", "%s %s %s", F64(1e-5), F64(1e-4), F64(0.00123));
    assert_format("100000.0 999999.5 1.0e6", "%s %s %s", F64(1e5), F64(999999.5), F64(1e6));
    assert_format("0.0 -0.0 -12.5", "%s %s %r", F64(0), F64(-0.0), F64(-12.5));
    assert_format("NaN Inf -Inf", "%s %s %s", F64(-NAN), F64(INFINITY), F64(-INFINITY));
    assert_format("0.30000000000000004 1.0e23", "%s %s", F64(0.1 + 0.2), F64(1e23));
    assert_format("5.0e-324 1.7976931348623157e308", "%s %s", F64(DBL_TRUE_MIN), F64(DBL_MAX));
    assert_format("5.684341886080802e-14", "%s", F64(0x1p-44));
    assert_format("0.1 1.0000002e6 NaN", "%s %s %s", F32(0.1F), F32(1000000.2F), F32(NAN));
    assert_format("0.1f0 1.0f-5 100.0f0", "%r %r %r", F32(0.1F), F32(1e-5F), F32(100));
    assert_format("NaN32 -Inf32 -0.0f0", "%r %r %r", F32(NAN), F32(-INFINITY), F32(-0.0F));
    assert_format("1.0f-45 3.4028235f38", "%r %r", F32(FLT_TRUE_MIN), F32(FLT_MAX));
}

static double read_number(const char *text, bool is_single) {
    return is_single ? strtof(text, NULL) : strtod(text, NULL);
}

static int significant_digits(const char *text) {
    int seen = 0, count = 0;
    for (; *text && *text != 'e'; text++) {
        seen += *text != '.' && (seen || *text != '0');
        if (*text != '.' && *text != '0')
            count = seen;
    }
    return count;
}

/* It reads back, and with a digit less neither the decimal below nor the one above does. */
static void assert_shortest(stc_context *ctx, double value, bool is_single) {
    if (!isfinite(value) || value == 0)
        return;
    ShortText text =
        formatted(ctx, "%s", is_single ? STC_ITEMS(F32(value)) : STC_ITEMS(F64(value)));
    assert_true(read_number(text.bytes, is_single) == value);
    int fewer = significant_digits(text.bytes) - 1;
    char exact[64], shorter[64];
    snprintf(exact, sizeof exact, "%.40e", value);
    long exponent = strtol(strchr(exact, 'e') + 1, NULL, 10) - (fewer - 1);
    exact[1] = exact[0];
    exact[1 + fewer] = 0;
    for (int up = 0; fewer && up < 2; up++) {
        snprintf(shorter, sizeof shorter, "%llde%ld", strtoll(exact + 1, NULL, 10) + up, exponent);
        assert_true(read_number(shorter, is_single) != value);
    }
}

static void floats_take_the_fewest_digits_that_read_back(void **state) {
    uint64_t seed = 3;
    for (int round = 0; round < 20000; round++) {
        union {
            uint64_t bits;
            double wide;
            float single;
        } random = {random_bits(&seed)};
        assert_shortest(*state, fabs(random.wide), false);
        assert_shortest(*state, fabsf(random.single), true);
        assert_shortest(*state, (double)random_from(&seed, 1, 99999999) / 1e4, false);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) {
        assert_shortest(*state, ldexp(1, exponent), false);
        assert_shortest(*state, ldexpf(1, exponent), true);
    }
}

static void other_items_print_as_in_julia(void **state) {
    assert_format("true false -9223372036854775808", "%s %r %r", STC_BOOL_ITEM(1), STC_BOOL_ITEM(0),
                  INT(INT64_MIN));
    assert_format("18446744073709551615 0x0a 0x0000002a", "%s %r %r", STC_UINT_ITEM(UINT64_MAX, 64),
                  STC_UINT_ITEM(10, 8), STC_UINT_ITEM(42, 32));
    assert_format("\"τ\\\"\\\\\\$\\n\\t\\e\\x01\\x7f\"", "%r", TEXT("τ\"\\$\n\t\033\001\177"));
    assert_format("\"\\0a\\x001\\xff\\xc0\\x80\"", "%r", TEXT("\0a\0001\377\300\200"));
    assert_format("\"\\u85 \\u0085a\\xe2\"", "%r", TEXT("\302\205 \302\205a\342"));
}

static void integer_conversions_follow_julia(void **state) {
    assert_format("   42|42   |-0042|+42| 42", "%5d|%-05i|%05ld|%+lld|% zu", INT(42), INT(42),
                  INT(-42), INT(42), INT(42));
    assert_format("  007|0|1|-7", "%05.3d|%.0d|%d|%u", INT(7), INT(0), STC_BOOL_ITEM(1), INT(-7));
    assert_format("-ff 0X00FF 17 017", "%x %#06X %o %#o", INT(-255), INT(255), INT(15), INT(15));
    assert_format("-9223372036854775808", "%d", INT(INT64_MIN));
    assert_format("4|   -3|NaN", "%d|%5d|%d", F64(3.7), F32(-3), F64(NAN));
}

static void float_conversions_follow_julia(void **state) {
    assert_format("2.500000|-002.5|+2.|2.50  ", "%f|%06.1f|%+#.0f|%-6.2lf", F64(2.5), F64(-2.5),
                  F64(2.5), F32(2.5F));
    assert_format("1.250e+03 1E-07 0.5 -0.0", "%.3e %G %g %.1f", F64(1250), F64(1e-7), F64(0.5),
                  F64(-0.0));
    assert_format("0x1.4p+1 -0X001P+0", "%a %09A", F64(2.5), F64(-1));
    assert_format("  NaN|+Inf|-Inf", "%5f|%+E|%a", F64(NAN), F64(INFINITY), F64(-INFINITY));
    assert_format("3.0 1.0 1.8e+19", "%.1f %.1f %.1e", INT(3), STC_BOOL_ITEM(1),
                  STC_UINT_ITEM(UINT64_MAX, 64));
    assert_format("  0.33|7  |", "%*.*f|%*d|", INT(6), INT(2), F64(1.0 / 3), INT(-3), INT(7));
    assert_int_equal(strlen(formatted(*state, "%.300f", STC_ITEMS(F64(1e300))).bytes), 602);
}

static void widths_count_characters(void **state) {
    assert_format("   ∇τ|∇τ |∇|100%", "%05s|%-3s|%.1s|%s%%", TEXT("∇τ"), TEXT("∇τ"), TEXT("∇τ"),
                  INT(100));
    assert_format("  x\u0304| 熱|\"%n\"", "%3s|%3s|%#s", TEXT("x\u0304"), TEXT("熱"), TEXT("%n"));
    assert_format("A  τ∇𝜕é", "%c%3c%c%c%c", INT(65), INT(0x3C4), INT(0x2207), INT(0x1D715),
                  TEXT("éa"));
    assert_string_equal(formatted(*state, "", STC_NO_ITEMS).bytes, "");
}

static void formats_that_do_not_suit_their_items_are_errors(void **state) {
    stc_context *ctx = *state;
    const struct {
        const char *format;
        stc_items items;
        const char *words;
    } cases[] = {
        {"%d\n", STC_NO_ITEMS, "the format \"%d\\n\" needs more arguments"},
        {"x", STC_ITEMS(INT(1)), "fewer arguments"},
        {"50%", STC_NO_ITEMS, "ends inside"},
        {"%n", STC_ITEMS(INT(1)), "unknown conversion"},
        {"%1$s", STC_ITEMS(INT(1)), "unknown conversion"},
        {"%f", STC_ITEMS(TEXT("a")), "needs a number"},
        {"%c", STC_ITEMS(INT(-1)), "needs a character"},
        {"%c", STC_ITEMS(TEXT("")), "needs a character"},
        {"%*d", STC_ITEMS(F64(1), INT(1)), "integer for `*`"},
        {"%*d", STC_ITEMS(INT(INT64_MIN), INT(1)), "width"},
        {"%.99999999999999999999f", STC_ITEMS(INT(1)), "precision"},
    };
    stc_string result = {0};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_fails(stc_format(ctx, &result, borrow_text(cases[i].format), cases[i].items),
                     STC_ERROR_ARGUMENT, cases[i].words);
    assert_null(result.bytes);
}

/* Few machines have such a locale installed, so this builds one. */
static bool use_decimal_comma(void) {
    write_file("characters", "<code_set_name> TINY\nCHARMAP\n<U002C> \\x2c\nEND CHARMAP\n");
    write_file("rules", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\n"
                        "END LC_NUMERIC\n");
    char *words[] = {"localedef", "--quiet", "-cf", "./characters", "-i", "./rules", "./comma", 0};
    pid_t child;
    if (!posix_spawnp(&child, words[0], NULL, NULL, words, (char *[]){NULL}))
        waitpid(child, NULL, 0);
    setenv("LOCPATH", ".", 1);
    bool is_set = setlocale(LC_NUMERIC, "comma");
    unsetenv("LOCPATH");
    return is_set;
}

static void the_locale_changes_nothing(void **state) {
    stc_context *ctx = *state;
    if (!use_decimal_comma())
        skip();
    assert_format("1.5 1.50 1.5", "%s %.2f %g", F64(1.5), F64(1.5), F64(1.5));
    bool valid;
    double value;
    assert_ok(stc_parse_f64(ctx, &valid, &value, STC_TEXT("2.5")));
    assert_true(valid && value == 2.5);
    assert_string_equal(localeconv()->decimal_point, ",");
    setlocale(LC_NUMERIC, "C");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(floats_print_as_in_julia),
        TEST(floats_take_the_fewest_digits_that_read_back),
        TEST(other_items_print_as_in_julia),
        TEST(integer_conversions_follow_julia),
        TEST(float_conversions_follow_julia),
        TEST(widths_count_characters),
        TEST(formats_that_do_not_suit_their_items_are_errors),
        TEST(the_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
