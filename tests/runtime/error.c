#include "support.h"

#include <pthread.h>
#include <string.h>

static const stc_site site = {"a.stc:2:1", "f(x)", "f(x)\n^~~~\n", "a.stc:9:1: note: here\n"};

static void every_status_has_its_own_text(void **state) {
    (void)state;
    for (int i = STC_OK; i <= STC_EXITED + 1; i++)
        for (int j = STC_OK; j < i; j++)
            assert_string_not_equal(stc_status_text((stc_status)i), stc_status_text((stc_status)j));
}

static void a_null_context_is_harmless(void **state) {
    (void)state;
    assert_int_equal(stc_context_create(NULL), STC_ERROR_ARGUMENT);
    assert_int_equal(stc_begin_call(NULL), STC_ERROR_ARGUMENT);
    assert_string_equal(stc_context_error(NULL), "the context is NULL\n");
    stc_context_destroy(NULL);
}

static void the_innermost_place_is_kept_until_the_next_call(void **state) {
    stc_context *ctx = *state;
    assert_string_equal(stc_context_error(ctx), "");
    assert_int_equal(stc_fail(ctx, &site, STC_TEXT("step %d"), STC_ITEMS(STC_INT_ITEM(3))),
                     STC_ERROR_PROGRAM);
    assert_int_equal(stc_locate(ctx, &(stc_site){.place = "b.stc:1:1"}), STC_ERROR_PROGRAM);
    assert_string_equal(stc_context_error(ctx), "a.stc:2:1: error: step 3 in `f(x)`\nf(x)\n^~~~\n"
                                                "a.stc:9:1: note: here\n");
    assert_ok(stc_begin_call(ctx));
    assert_string_equal(stc_context_error(ctx), "");
}

static void bounds_errors_name_the_array(void **state) {
    stc_context *ctx = *state;
    stc_array array = stc_array_wrap(NULL, STC_F64, 2, (int64_t[]){4, 3});
    assert_int_equal(
        stc_fail_bounds(ctx, &(stc_site){.place = "a%s.stc:1:2"}, "T", &array, STC_INDICES(5, -1)),
        STC_ERROR_BOUNDS);
    assert_string_equal(stc_context_error(ctx),
                        "a%s.stc:1:2: error: index [5, -1] is out of bounds for `T` of size 4x3\n");
    assert_fails(stc_fail_bounds(ctx, NULL, NULL, &array, STC_INDICES(13)), STC_ERROR_BOUNDS,
                 "index [13] is out of bounds for an array of size 4x3\n");
}

static void messages_of_any_length_are_whole(void **state) {
    stc_context *ctx = *state;
    for (int width = 480; width < 540; width++) {
        stc_fail(ctx, &(stc_site){.place = "p"}, STC_TEXT("%*d"),
                 STC_ITEMS(STC_INT_ITEM(width), STC_INT_ITEM(7)));
        assert_int_equal(strlen(stc_context_error(ctx)), strlen("p: error: \n") + width);
        assert_string_equal(strchr(stc_context_error(ctx), '7'), "7\n");
    }
}

static stc_status recurse(stc_context *ctx, int64_t depth) {
    volatile char frame[1000];
    frame[depth % 1000] = 0;
    stc_status status = stc_stack_check(ctx);
    if (!status && depth)
        status = recurse(ctx, depth - 1);
    return frame[depth % 1000] ? STC_OK : status;
}

static void *recurse_without_end(void *ctx) {
    return recurse(ctx, INT64_MAX) == STC_ERROR_MEMORY ? ctx : NULL;
}

static void endless_recursion_is_an_error_on_any_thread(void **state) {
    stc_context *ctx = *state;
    assert_ok(recurse(ctx, 500));
    assert_fails(recurse(ctx, INT64_MAX), STC_ERROR_MEMORY, "stack overflow");
    pthread_attr_t attributes;
    pthread_t thread;
    void *result = NULL;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 256 << 10);
    assert_int_equal(pthread_create(&thread, &attributes, recurse_without_end, ctx), 0);
    pthread_join(thread, &result);
    pthread_attr_destroy(&attributes);
    assert_ptr_equal(result, ctx);
    assert_ok(recurse(ctx, 500));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(every_status_has_its_own_text),
        TEST(a_null_context_is_harmless),
        TEST(the_innermost_place_is_kept_until_the_next_call),
        TEST(bounds_errors_name_the_array),
        TEST(messages_of_any_length_are_whole),
        TEST(endless_recursion_is_an_error_on_any_thread),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
