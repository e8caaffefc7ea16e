#include "support.h"

#include <math.h>

static void a_slice_outlives_its_parent(void **state) {
    stc_context *ctx = *state;
    stc_string whole, slice, kept = {0};
    assert_ok(stc_format(ctx, &whole, STC_TEXT("abcτ"), STC_NO_ITEMS));
    assert_fails(stc_string_slice(ctx, &slice, whole, 2, 6), STC_ERROR_BOUNDS,
                 "index 2:6 is out of bounds for a string of 5 bytes");
    assert_fails(stc_string_slice(ctx, &slice, whole, 0, 1), STC_ERROR_BOUNDS, "0:1");
    assert_ok(stc_string_slice(ctx, &slice, whole, 9, 8));
    assert_text(slice, "");
    assert_ok(stc_string_slice(ctx, &slice, whole, 3, 5));
    stc_release(&whole);
    stc_assign(&kept, slice);
    stc_release(&slice);
    stc_assign(&kept, kept);
    assert_text(kept, "cτ");
}

static void strings_are_bytes(void **state) {
    stc_context *ctx = *state;
    int64_t size;
    uint8_t byte;
    assert_ok(stc_string_size(ctx, &size, STC_TEXT("τ")));
    assert_int_equal(size, 2);
    assert_ok(stc_string_byte(ctx, &byte, STC_TEXT("τ"), 2));
    assert_int_equal(byte, 0x84);
    assert_fails(stc_string_byte(ctx, &byte, STC_TEXT("τ"), 3), STC_ERROR_BOUNDS, "index 3 is");
    assert_fails(stc_string_byte(ctx, &byte, STC_TEXT("τ"), 0), STC_ERROR_BOUNDS, "index 0 is");
    char letters[] = "abcde";
    stc_array bytes = stc_array_wrap_strided(letters + 4, STC_U8, 1, &size, (int64_t[]){-2});
    stc_string text;
    assert_ok(stc_string_from_bytes(ctx, &text, &bytes));
    assert_text(text, "ec");
    bytes.type = STC_F32;
    assert_fails(stc_string_from_bytes(ctx, &text, &bytes), STC_ERROR_ARGUMENT, "Float32");
}

static void strings_are_ordered(void **state) {
    stc_context *ctx = *state;
    const stc_string rising[] = {{0}, STC_TEXT("a"), STC_TEXT("a\0"), STC_TEXT("b"), STC_TEXT("τ")};
    for (int i = 0; i < 5; i++)
        for (int j = 0; j < 5; j++) {
            int64_t order;
            assert_ok(stc_string_compare(ctx, &order, rising[i], rising[j]));
            assert_int_equal(order, (i > j) - (i < j));
        }
}

static void integers_are_parsed(void **state) {
    stc_context *ctx = *state;
    const struct {
        const char *text;
        int64_t value; /* 0 if it is not valid */
    } cases[] = {
        {" 42\n", 42},
        {"+7", 7},
        {"-0xfF", -255},
        {"0b101", 5},
        {"0o17", 15},
        {"010", 10},
        {"-9223372036854775808", INT64_MIN},
        {"9223372036854775807", INT64_MAX},
        {"9223372036854775808", 0},
        {"", 0},
        {"-", 0},
        {"0x", 0},
        {"1.0", 0},
        {"1 2", 0},
        {"1a", 0},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool valid;
        int64_t value;
        assert_ok(stc_parse_int(ctx, &valid, &value, borrow_text(cases[i].text)));
        assert_int_equal(valid, cases[i].value != 0);
        assert_int_equal(value, cases[i].value);
    }
}

static void floats_are_parsed(void **state) {
    stc_context *ctx = *state;
    const struct {
        stc_string text;
        double wide; /* 0 if it is not valid */
        float single;
    } cases[] = {
        {STC_TEXT(" -0.1 "), -0.1, -0.1F}, {STC_TEXT("Inf"), INFINITY, INFINITY},
        {STC_TEXT("1e60"), 1e60, 0},       {STC_TEXT("1e-320"), 1e-320, 0},
        {STC_TEXT("1e999"), 0, 0},         {STC_TEXT(""), 0, 0},
        {STC_TEXT("1,5"), 0, 0},           {STC_TEXT("1\0"), 0, 0},
        {{"12", 1, NULL}, 1, 1},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        bool valid;
        double wide;
        float single;
        assert_ok(stc_parse_f64(ctx, &valid, &wide, cases[i].text));
        assert_true(wide == cases[i].wide && valid == (wide != 0));
        assert_ok(stc_parse_f32(ctx, &valid, &single, cases[i].text));
        assert_true(single == cases[i].single && valid == (single != 0));
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_slice_outlives_its_parent), TEST(strings_are_bytes), TEST(strings_are_ordered),
        TEST(integers_are_parsed),         TEST(floats_are_parsed),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
