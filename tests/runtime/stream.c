#include "support.h"

#include <sys/stat.h>

static int64_t open_file(stc_context *ctx, const char *path, const char *mode) {
    int64_t stream;
    assert_ok(stc_file_open(ctx, &stream, borrow_text(path), borrow_text(mode)));
    return stream;
}

static void text_is_written_and_appended(void **state) {
    stc_context *ctx = *state, *other;
    int64_t stream = open_file(ctx, "a $b.txt", "w");
    assert_ok(stc_print(ctx, stream, STC_TEXT("%s\n"), STC_ITEMS(STC_F64_ITEM(0.5))));
    assert_ok(stc_file_flush(ctx, stream));
    assert_string_equal(read_file("a $b.txt").bytes, "0.5\n");
    assert_ok(stc_context_create(&other));
    assert_ok(stc_print(other, open_file(other, "a $b.txt", "a"), STC_TEXT("end"), STC_NO_ITEMS));
    stc_context_destroy(other);
    assert_string_equal(read_file("a $b.txt").bytes, "0.5\nend");
}

static void lines_lose_their_ends(void **state) {
    stc_context *ctx = *state;
    int64_t stream = open_file(ctx, "lines", "w");
    assert_ok(stc_print(ctx, stream, STC_TEXT("one\r\n\n%512d\nrest\r\nlast\r"),
                        STC_ITEMS(STC_INT_ITEM(1))));
    assert_ok(stc_file_close(ctx, stream));
    stream = open_file(ctx, "lines", "r");
    stc_string text;
    bool at_end;
    assert_ok(stc_file_at_end(ctx, &at_end, stream));
    assert_false(at_end);
    assert_ok(stc_file_read_line(ctx, &text, stream));
    assert_text(text, "one");
    assert_ok(stc_file_read_line(ctx, &text, stream));
    assert_text(text, "");
    assert_ok(stc_file_read_line(ctx, &text, stream));
    assert_int_equal(text.length, 512);
    stc_release(&text);
    assert_ok(stc_file_read_rest(ctx, &text, stream));
    assert_text(text, "rest\r\nlast\r");
    assert_ok(stc_file_at_end(ctx, &at_end, stream));
    assert_true(at_end);
    assert_ok(stc_file_read_line(ctx, &text, stream));
    assert_text(text, "");
}

static void one_stream_reads_and_writes(void **state) {
    stc_context *ctx = *state;
    write_file("both", "a\nb\nc\n");
    int64_t stream = open_file(ctx, "both", "r+");
    stc_string line;
    assert_ok(stc_file_read_line(ctx, &line, stream));
    assert_text(line, "a");
    assert_ok(stc_print(ctx, stream, STC_TEXT("B\n"), STC_NO_ITEMS));
    assert_ok(stc_file_read_line(ctx, &line, stream));
    assert_text(line, "c");
    assert_string_equal(read_file("both").bytes, "a\nB\nc\n");
}

static void arrays_of_any_layout_round_trip(void **state) {
    stc_context *ctx = *state;
    stc_array *layouts[3] = {numbered_array(ctx, STC_INDICES(70, 50))};
    assert_ok(stc_array_permute(ctx, &layouts[1], layouts[0], STC_INDICES(2, 1)));
    assert_ok(stc_array_view(ctx, &layouts[2], layouts[0], STC_INDICES(2, 1), STC_INDICES(1, 1),
                             STC_INDICES(60, 50)));
    for (int i = 0; i < 3; i++) {
        int64_t count = stc_box_count(stc_array_box(layouts[i])), out = open_file(ctx, "bin", "w");
        assert_ok(stc_file_write(ctx, out, layouts[i]));
        assert_ok(stc_file_close(ctx, out));
        stc_array *flat = numbered_array(ctx, STC_INDICES(count));
        assert_ok(stc_file_read(ctx, open_file(ctx, "bin", "r"), flat));
        for (int64_t n = 0; n < count; n++)
            assert_int_equal(element(flat, n), element(layouts[i], n));
        for (int n = 0; n < 70 * 50; n++)
            ((int64_t *)layouts[0]->data)[n] += 5000;
        assert_ok(stc_file_read(ctx, open_file(ctx, "bin", "r"), layouts[i]));
        for (int64_t n = 0; n < count; n++)
            assert_int_equal(element(layouts[i], n), element(flat, n));
        stc_release(&flat);
    }
    for (int i = 0; i < 3; i++)
        stc_release(&layouts[i]);
}

static void reading_elements_is_checked(void **state) {
    stc_context *ctx = *state;
    write_file("short", "abcde");
    int64_t stream = open_file(ctx, "short", "r");
    unsigned char truths[3];
    stc_array array = stc_array_wrap(truths, STC_BOOL, 1, (int64_t[]){3});
    assert_ok(stc_file_read(ctx, stream, &array));
    assert_memory_equal(truths, "\1\1\1", 3);
    assert_fails(stc_file_read(ctx, stream, &array), STC_ERROR_IO, "`short` ends after 2 of 3");
    array.flags = STC_READ_ONLY;
    assert_fails(stc_file_read(ctx, stream, &array), STC_ERROR_ARGUMENT, "read-only");
}

static void opening_says_what_is_wrong(void **state) {
    stc_context *ctx = *state;
    int64_t stream = -1;
    assert_fails(stc_file_open(ctx, &stream, STC_TEXT("absent"), STC_TEXT("r")), STC_ERROR_IO,
                 "cannot open `absent`: No such file");
    assert_fails(stc_file_open(ctx, &stream, STC_TEXT("."), STC_TEXT("r")), STC_ERROR_IO,
                 "Is a directory");
    write_file("kept", "old");
    assert_fails(stc_file_open(ctx, &stream, STC_TEXT("kept"), STC_TEXT("wx")), STC_ERROR_ARGUMENT,
                 "mode \"wx\"");
    assert_fails(stc_file_open(ctx, &stream, STC_TEXT("kept\0.new"), STC_TEXT("w")),
                 STC_ERROR_ARGUMENT, "zero byte");
    assert_string_equal(read_file("kept").bytes, "old");
    assert_int_equal(stream, -1);
}

static void misused_streams_are_errors(void **state) {
    stc_context *ctx = *state;
    stc_string text;
    int64_t closed = open_file(ctx, "file", "w");
    assert_fails(stc_file_read_line(ctx, &text, closed), STC_ERROR_IO, "not open for reading");
    assert_ok(stc_file_close(ctx, closed));
    int64_t reader = open_file(ctx, "file", "r");
    assert_ok(stc_file_close(ctx, closed));
    assert_fails(stc_print(ctx, closed, STC_TEXT("x"), STC_NO_ITEMS), STC_ERROR_IO, "closed");
    assert_fails(stc_print(ctx, reader, STC_TEXT("x"), STC_NO_ITEMS), STC_ERROR_IO,
                 "`file` is not open for writing");
    assert_fails(stc_print(ctx, 0, STC_TEXT("x"), STC_NO_ITEMS), STC_ERROR_IO, "`stdin`");
    assert_fails(stc_file_read_rest(ctx, &text, 1), STC_ERROR_IO, "`stdout`");
    assert_fails(stc_file_close(ctx, 99), STC_ERROR_IO, "no stream 99");
    assert_fails(stc_file_flush(ctx, -1), STC_ERROR_IO, "no stream -1");
}

static void folders_are_made_and_recognised(void **state) {
    stc_context *ctx = *state;
    assert_fails(stc_make_folder(ctx, STC_TEXT("a/b"), false), STC_ERROR_IO, "`a/b`: No such");
    assert_ok(stc_make_folder(ctx, STC_TEXT("a//b/"), true));
    assert_ok(stc_make_folder(ctx, STC_TEXT("a/b"), true));
    assert_ok(stc_make_folder(ctx, STC_TEXT("a/c"), false));
    assert_fails(stc_make_folder(ctx, STC_TEXT("a/c"), false), STC_ERROR_IO, "exists");
    write_file("a/file", "");
    assert_fails(stc_make_folder(ctx, STC_TEXT("a/file/d"), true), STC_ERROR_IO, "`a/file`");
    assert_int_equal(mkfifo("a/pipe", 0600), 0);
    const char *paths[] = {"a/absent", "a/file", "a/b", "a/pipe"};
    for (int i = 0; i < 4; i++) {
        int64_t kind;
        assert_ok(stc_path_kind(ctx, &kind, borrow_text(paths[i])));
        assert_int_equal(kind, i);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(text_is_written_and_appended), TEST(lines_lose_their_ends),
        TEST(one_stream_reads_and_writes),  TEST(arrays_of_any_layout_round_trip),
        TEST(reading_elements_is_checked),  TEST(opening_says_what_is_wrong),
        TEST(misused_streams_are_errors),   TEST(folders_are_made_and_recognised),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
