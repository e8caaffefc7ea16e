#include "support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { LARGEST_FILE = 1000 };

/* Runs a program in a child, whose files fill up at LARGEST_FILE bytes as on a full disk. Gives its
 * exit status, and leaves its output in "out" and "errors". */
static int run(stc_status (*program)(stc_context *ctx)) {
    write_file("in", "typed\n");
    fflush(NULL);
    pid_t child = fork();
    if (!child) {
        signal(SIGXFSZ, SIG_IGN);
        if (setrlimit(RLIMIT_FSIZE, &(struct rlimit){LARGEST_FILE, LARGEST_FILE}) ||
            !freopen("in", "r", stdin) || !freopen("out", "w", stdout) ||
            !freopen("errors", "w", stderr))
            _exit(99);
        int status = stc_main(3, (char *[]){"program", "first", "se cond", NULL}, program);
        fflush(stderr);
        _exit(status);
    }
    int status;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

static stc_status echo(stc_context *ctx) {
    int64_t count;
    stc_string argument, line;
    if (stc_argument_count(ctx, &count) || stc_argument(ctx, &argument, 2) ||
        stc_file_read_line(ctx, &line, 0) || stc_print(ctx, 2, STC_TEXT("aside\n"), STC_NO_ITEMS))
        return stc_locate(ctx, NULL);
    return stc_print(ctx, 1, STC_TEXT("%d %s %s"),
                     STC_ITEMS(STC_INT_ITEM(count), STC_TEXT_ITEM(argument), STC_TEXT_ITEM(line)));
}

static stc_status read_missing_argument(stc_context *ctx) {
    stc_string argument;
    stc_print(ctx, 1, STC_TEXT("before"), STC_NO_ITEMS);
    stc_argument(ctx, &argument, 3);
    return stc_locate(ctx, &(stc_site){.place = "a.stc:1:1"});
}

static stc_status leave(stc_context *ctx) {
    stc_exit(ctx, 3);
    return stc_locate(ctx, &(stc_site){.place = "a.stc:1:1"});
}

static stc_status print_padded(stc_context *ctx, int64_t stream, int64_t width) {
    return stc_print(ctx, stream, STC_TEXT("%*d"), STC_ITEMS(STC_INT_ITEM(width), STC_INT_ITEM(1)));
}

static stc_status overfill_output(stc_context *ctx) {
    return print_padded(ctx, 1, LARGEST_FILE + 1);
}

static stc_status overfill_file(stc_context *ctx) {
    int64_t stream;
    stc_status status = stc_file_open(ctx, &stream, STC_TEXT("file"), STC_TEXT("w"));
    return status ? status : print_padded(ctx, stream, LARGEST_FILE + 1);
}

static stc_status flood_output(stc_context *ctx) {
    print_padded(ctx, 1, 1 << 20);
    return stc_locate(ctx, &(stc_site){.place = "a.stc:1:1"});
}

static void a_program_has_arguments_and_standard_streams(void **state) {
    (void)state;
    assert_int_equal(run(echo), 0);
    assert_string_equal(read_file("out").bytes, "2 se cond typed");
    assert_string_equal(read_file("errors").bytes, "aside\n");
}

static void an_error_is_printed_and_gives_status_one(void **state) {
    (void)state;
    assert_int_equal(run(read_missing_argument), 1);
    assert_string_equal(read_file("out").bytes, "before");
    assert_string_equal(read_file("errors").bytes,
                        "a.stc:1:1: error: index [3] is out of bounds for `ARGS` of size 2\n");
}

static void exit_is_silent(void **state) {
    (void)state;
    assert_int_equal(run(leave), 3);
    assert_string_equal(read_file("errors").bytes, "");
}

static void lost_output_is_an_error(void **state) {
    (void)state;
    assert_int_equal(run(overfill_output), 1);
    assert_string_equal(read_file("errors").bytes,
                        "error: cannot write to `stdout`: File too large\n");
    assert_int_equal(run(overfill_file), 1);
    assert_string_equal(read_file("errors").bytes,
                        "error: cannot write to `file`: File too large\n");
    assert_int_equal(run(flood_output), 1);
    assert_string_equal(read_file("errors").bytes,
                        "a.stc:1:1: error: cannot write to `stdout`: File too large\n");
}

static void the_environment_is_copied(void **state) {
    stc_context *ctx = *state;
    bool is_set;
    stc_string value;
    setenv("STENCILC_TEST_VALUE", "τ", 1);
    assert_ok(stc_environment(ctx, &is_set, &value, STC_TEXT("STENCILC_TEST_VALUE")));
    unsetenv("STENCILC_TEST_VALUE");
    assert_true(is_set);
    assert_text(value, "τ");
    assert_ok(stc_environment(ctx, &is_set, &value, STC_TEXT("STENCILC_TEST_VALUE")));
    assert_false(is_set);
    assert_text(value, "");
}

static void clocks_advance(void **state) {
    stc_context *ctx = *state;
    uint64_t before, after;
    assert_ok(stc_time_ns(ctx, &before));
    assert_int_equal(nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL), 0);
    assert_ok(stc_time_ns(ctx, &after));
    assert_true(after >= before + 1000000);
    double seconds;
    assert_ok(stc_time(ctx, &seconds));
    assert_in_range((time_t)seconds, time(NULL) - 600, time(NULL) + 600);
}

static void random_counters_are_handed_out_once(void **state) {
    stc_context *ctx = *state;
    uint64_t seed, first;
    for (uint64_t chosen = 7; chosen < 9; chosen++) {
        assert_ok(stc_random_seed(ctx, chosen));
        assert_ok(stc_random_reserve(ctx, &seed, &first, 10));
        assert_true(seed == chosen && first == 0);
        assert_fails(stc_random_reserve(ctx, &seed, &first, -1), STC_ERROR_ARGUMENT, "-1");
        assert_ok(stc_random_reserve(ctx, &seed, &first, 1));
        assert_true(seed == chosen && first == 10);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(a_program_has_arguments_and_standard_streams),
        TEST(an_error_is_printed_and_gives_status_one),
        TEST(exit_is_silent),
        TEST(lost_output_is_an_error),
        TEST(the_environment_is_copied),
        TEST(clocks_advance),
        TEST(random_counters_are_handed_out_once),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
