#define _XOPEN_SOURCE 700 /* for nftw */
#include "support.h"

#include <ftw.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define FOLDER_PREFIX "stencilc-test-"

int set_up(void **state) {
    const char *parent = getenv("TMPDIR");
    char folder[] = FOLDER_PREFIX "XXXXXX";
    stc_context *ctx;
    if (chdir(parent ? parent : "/tmp") || !mkdtemp(folder) || chdir(folder) ||
        stc_context_create(&ctx))
        return -1;
    *state = ctx;
    return 0;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *walk) {
    (void)facts, (void)kind, (void)walk;
    return remove(path);
}

int tear_down(void **state) {
    stc_context_destroy(*state);
    char folder[PATH_MAX];
    if (!getcwd(folder, sizeof folder) || !strstr(strrchr(folder, '/'), FOLDER_PREFIX) ||
        chdir("/"))
        return -1;
    return nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

const char *words_or_whole(const char *message, const char *words) {
    return strstr(message, words) ? words : message;
}

ShortText take_text(stc_string *string) {
    ShortText text = {""};
    assert_in_range(string->length, 0, sizeof text.bytes - 1);
    memcpy(text.bytes, string->bytes, (size_t)string->length);
    stc_release(string);
    return text;
}

stc_string borrow_text(const char *text) {
    return (stc_string){text, (int64_t)strlen(text), NULL};
}

void write_file(const char *path, const char *content) {
    FILE *file = fopen(path, "w");
    assert_non_null(file);
    fputs(content, file);
    assert_int_equal(fclose(file), 0);
}

ShortText read_file(const char *path) {
    ShortText text = {""};
    FILE *file = fopen(path, "r");
    assert_non_null(file);
    text.bytes[fread(text.bytes, 1, sizeof text.bytes - 1, file)] = 0;
    fclose(file);
    return text;
}

stc_array *numbered_array(stc_context *ctx, stc_indices extents) {
    stc_array *array;
    assert_ok(stc_array_new(ctx, &array, STC_I64, extents));
    int64_t count = 1;
    for (int d = 0; d < extents.count; d++)
        count *= extents.items[d];
    for (int64_t i = 0; i < count; i++)
        ((int64_t *)array->data)[i] = i;
    return array;
}

int64_t element(const stc_array *array, int64_t number) {
    const int64_t *place = array->data;
    for (int d = 0; d < array->rank; number /= array->extent[d++])
        place += number % array->extent[d] * array->stride[d];
    return *place;
}

uint64_t random_bits(uint64_t *seed) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return *seed ^ *seed >> 32;
}

int64_t random_from(uint64_t *seed, int64_t first, int64_t last) {
    return first + (int64_t)(random_bits(seed) % (uint64_t)(last - first + 1));
}
