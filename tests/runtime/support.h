/* What the runtime's tests share. Each runs with a new context, in an empty folder. */
#ifndef TESTS_RUNTIME_SUPPORT_H
#define TESTS_RUNTIME_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>
#include <stencilc/host.h>

int set_up(void **state);
int tear_down(void **state);

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

/* These use the test's `ctx`. */
#define assert_ok(...)                                                                             \
    assert_string_equal((__VA_ARGS__) == STC_OK ? "success" : stc_context_error(ctx), "success")
#define assert_fails(call, status, words)                                                          \
    do {                                                                                           \
        assert_int_equal(call, status);                                                            \
        assert_string_equal(words_or_whole(stc_context_error(ctx), words), words);                 \
    } while (0)

/* Also releases the string. */
#define assert_text(string, expected) assert_string_equal(take_text(&(string)).bytes, expected)

typedef struct ShortText {
    char bytes[1024];
} ShortText;

/* `words` if the message holds them, or else the message. */
const char *words_or_whole(const char *message, const char *words);
ShortText take_text(stc_string *string);
stc_string borrow_text(const char *text);

void write_file(const char *path, const char *content);
ShortText read_file(const char *path);

/* An array of Int64 that holds 0, 1, 2 and so on. */
stc_array *numbered_array(stc_context *ctx, stc_indices extents);

/* The element of an Int64 array that comes at this place, from 0, with axis 0 varying fastest. */
int64_t element(const stc_array *array, int64_t number);

uint64_t random_bits(uint64_t *seed);
int64_t random_from(uint64_t *seed, int64_t first, int64_t last);

#endif
