/* Makes allocations fail in turn. The linker sends the library's calls to the wrappers here, and
 * LeakSanitizer, where it is on, shows that nothing is left behind. */
#include "support.h"

#include <string.h>
#include <sys/mman.h>

/* The wrappers have no argument to carry this. Allocations from `first` to `last` fail. */
static struct { int count, first, last; } failures;

static bool must_fail(void) {
    failures.count++;
    return failures.count >= failures.first && failures.count <= failures.last;
}

#define WRAP(name, failed, parameters, arguments)                                                  \
    void *__real_##name parameters;                                                                \
    void *__wrap_##name parameters {                                                               \
        return must_fail() ? (failed) : __real_##name arguments;                                   \
    }
#define WRAP_MAP(name)                                                                             \
    WRAP(name, MAP_FAILED, (void *at, size_t size, int access, int flags, int file, off_t offset), \
         (at, size, access, flags, file, offset))

WRAP(malloc, NULL, (size_t size), (size))
WRAP(calloc, NULL, (size_t count, size_t size), (count, size))
WRAP(realloc, NULL, (void *old, size_t size), (old, size))
WRAP_MAP(mmap)
WRAP_MAP(mmap64)

#define TRY(call)                                                                                  \
    if ((status = (call)) != STC_OK)                                                               \
    goto done

static stc_status use_arrays(stc_context *ctx) {
    stc_status status;
    stc_array *arrays[7] = {0};
    TRY(stc_array_new(ctx, &arrays[0], STC_U8, STC_INDICES(4)));
    TRY(stc_array_view(ctx, &arrays[1], arrays[0], STC_INDICES(1), STC_INDICES(1), STC_INDICES(2)));
    TRY(stc_array_reshape(ctx, &arrays[2], arrays[1], STC_INDICES(1, 2)));
    TRY(stc_array_permute(ctx, &arrays[3], arrays[2], STC_INDICES(2, 1)));
    TRY(stc_array_stretch(ctx, &arrays[4], arrays[3], STC_INDICES(2, 5)));
    TRY(stc_array_resize(ctx, arrays[0], 8 << 20));
    TRY(stc_array_new(ctx, &arrays[5], STC_F64, STC_INDICES(1 << 20)));
    TRY(stc_array_adopt(ctx, &arrays[6], arrays[5], "A", STC_F64, 1, true));
done:
    for (int i = 0; i < 7; i++)
        stc_release(&arrays[i]);
    return status;
}

static stc_status use_text(stc_context *ctx) {
    stc_status status;
    stc_string strings[5] = {{0}};
    stc_array bytes = stc_array_wrap((char[]){"12"}, STC_U8, 1, (int64_t[]){2});
    int64_t stream, kind;
    double number;
    bool flag;
    TRY(stc_format(ctx, &strings[0], STC_TEXT("%a %900r"),
                   STC_ITEMS(STC_F64_ITEM(1), STC_TEXT_ITEM(STC_TEXT("x")))));
    TRY(stc_string_from_bytes(ctx, &strings[1], &bytes));
    TRY(stc_parse_f64(ctx, &flag, &number, strings[1]));
    TRY(stc_environment(ctx, &flag, &strings[2], STC_TEXT("STENCILC_TEST_VALUE")));
    TRY(stc_make_folder(ctx, STC_TEXT("folder"), true));
    TRY(stc_path_kind(ctx, &kind, STC_TEXT("folder")));
    TRY(stc_file_open(ctx, &stream, STC_TEXT("file"), STC_TEXT("w")));
    TRY(stc_print(ctx, stream, STC_TEXT("%s\nrest"), STC_ITEMS(STC_TEXT_ITEM(strings[0]))));
    TRY(stc_file_close(ctx, stream));
    TRY(stc_file_open(ctx, &stream, STC_TEXT("file"), STC_TEXT("r")));
    TRY(stc_file_read_line(ctx, &strings[3], stream));
    TRY(stc_file_read_rest(ctx, &strings[4], stream));
    assert_int_equal(strings[3].length, strlen("0x1p+0 ") + 900);
done:
    for (int i = 0; i < 5; i++)
        stc_release(&strings[i]);
    return status;
}

/* `length` allocations in a row fail, starting with each in turn. */
static void fail_in_turn(stc_status (*program)(stc_context *ctx), int length) {
    for (int first = 1;; first++) {
        stc_context *ctx;
        assert_int_equal(stc_context_create(&ctx), STC_OK);
        failures.count = 0;
        failures.first = first;
        failures.last = first + length - 1;
        stc_status status = program(ctx);
        failures.last = 0;
        if (failures.count < first) {
            assert_ok(status);
            assert_true(first > 10);
            stc_context_destroy(ctx);
            return;
        }
        assert_fails(status, STC_ERROR_MEMORY, "out of memory");
        stc_context_destroy(ctx);
    }
}

static void each_failed_allocation_is_reported(void **state) {
    (void)state;
    for (int length = 1; length <= 1000; length *= 1000) {
        fail_in_turn(use_arrays, length);
        fail_in_turn(use_text, length);
    }
}

/* How many allocations it takes to make and release an array of this many bytes, which it fills. */
static int allocations_for(stc_context *ctx, int64_t size) {
    stc_array *array;
    failures.count = 0;
    assert_ok(stc_array_new(ctx, &array, STC_U8, STC_INDICES(size)));
    assert_null(memchr(array->data, 1, (size_t)size));
    memset(array->data, 1, (size_t)size);
    stc_release(&array);
    return failures.count;
}

static void temporaries_are_reused_and_zeroed(void **state) {
    for (int64_t size = 1 << 16; size <= 1 << 22; size <<= 6) {
        assert_true(allocations_for(*state, size) > 1);
        assert_int_equal(allocations_for(*state, size - 100), 1);
        assert_int_equal(allocations_for(*state, size), 1);
        assert_true(allocations_for(*state, size / 2) > 1);
    }
}

static void kept_memory_gives_way_to_new_arrays(void **state) {
    allocations_for(*state, 9 << 20);
    allocations_for(*state, 10 << 20);
    assert_true(allocations_for(*state, 9 << 20) > 1);
    allocations_for(*state, 17 << 10);
    for (int i = 0; i < 16; i++)
        allocations_for(*state, (20 << 10) + i);
    assert_true(allocations_for(*state, 17 << 10) > 1);
}

static void a_message_needs_no_memory(void **state) {
    stc_context *ctx = *state, *other = ctx;
    char excerpt[2000] = "";
    memset(excerpt, 'x', sizeof excerpt - 1);
    failures.first = 0;
    failures.last = INT32_MAX;
    stc_status creation = stc_context_create(&other);
    stc_status status = stc_fail(ctx, &(stc_site){.place = "a.stc:1:1", .excerpt = excerpt},
                                 STC_TEXT("lost"), STC_NO_ITEMS);
    failures.last = 0;
    assert_int_equal(creation, STC_ERROR_MEMORY);
    assert_null(other);
    assert_fails(status, STC_ERROR_MEMORY, "a.stc:1:1: error: out of memory\nxxx");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(each_failed_allocation_is_reported),
        TEST(temporaries_are_reused_and_zeroed),
        TEST(kept_memory_gives_way_to_new_arrays),
        TEST(a_message_needs_no_memory),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
