/* A libFuzzer target: any bytes must give either sound IR that prints as C, or an error.
 *
 *     CC=clang meson setup build-fuzz -Db_sanitize=undefined -Db_lundef=false \
 *         -Dc_args="-fsanitize=fuzzer-no-link -fno-sanitize-coverage=trace-cmp"
 *     ninja -C build-fuzz tests/fuzz/front_end
 *     mkdir corpus && ulimit -s unlimited
 *     build-fuzz/tests/fuzz/front_end -max_len=3000 -rss_limit_mb=3000 corpus tests/conformance
 */
#include "driver/stdlib.h"
#include "emit/emit.h"
#include "schedule/schedule.h"
#include "syntax/syntax.h"
#include "transform/release.h"
#include "transform/simplify.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t room);

static void require_sound(const IrModule *module) {
    const char *fault = ir_verify(module);
    if (fault) {
        fputs(fault, stderr);
        abort();
    }
}

static void compile(Workspace *workspace, const Source *source, bool kernels_only) {
    EvalOptions options = {stdlib_files, stdlib_file_count, .wants_exports = true,
                           .kernels_only = kernels_only};
    IrModule *module = evaluate_program(workspace, source, &options);
    if (!module != (error_count(workspace) > 0))
        abort();
    if (!module)
        return;
    require_sound(module);
    simplify_module(module);
    prepare_kernels(module, &(KernelOptions){.level = 2});
    if (error_count(workspace))
        return;
    insert_releases(module);
    require_sound(module);
    Emitted emitted = {.source.arena = &workspace->arena, .header.arena = &workspace->arena};
    emit_module(module, &(EmitOptions){.prefix = "fuzz", .header_name = "fuzz.h"}, &emitted);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Workspace workspace = {0};
    char *bytes = calloc(size + 1, 1); /* outside the arena, so that ASan sees its ends */
    if (!bytes)
        abort();
    memcpy(bytes, data, size);
    const Source *source = source_new(&workspace.arena, "fuzz.stc", bytes, (int)size);
    const Node *tree = parse_source(&workspace, source);
    if (!tree != (error_count(&workspace) > 0))
        abort();
    if (tree) {
        Text text = {.arena = &workspace.arena};
        node_dump(&text, tree);
        node_unparse(&text, tree);
        if (!strstr(text_string(&text), "include")) /* which would read this machine's files */
            compile(&workspace, source, size % 4 == 0);
    }
    free(bytes);
    arena_free(&workspace.arena);
    return 0;
}

typedef struct Word {
    size_t begin, length;
} Word;

/* The name or number at a place, or the next one. */
static Word word_near(const uint8_t *data, size_t size, size_t at) {
    while (at < size && !isalnum(data[at]))
        at++;
    size_t end = at;
    while (at > 0 && (isalnum(data[at - 1]) || data[at - 1] == '_'))
        at--;
    while (end < size && (isalnum(data[end]) || data[end] == '_'))
        end++;
    return (Word){at, end - at};
}

/* Changed bytes seldom get past the parser, so mostly one word is replaced by another. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t room, unsigned seed) {
    static const char *const values[] = {
        "0",        "-1",    "2.5",          "true",     "nothing",  "()",     "(1, 2)",  "[]",
        "(1:3)",    "\"s\"", ":s",           "Int",      "(x -> x)", "sin",    "ones(2)", "(a=1,)",
        ":(a + b)", "end",   "typemax(Int)", "(return)", "(break)",  "time()", "Val(1)"};
    uint64_t dice = hash_mix(1, seed);
    if (!size || dice % 4 == 0)
        return LLVMFuzzerMutate(data, size, room);
    Word old = word_near(data, size, hash_mix(2, seed) % size);
    Word other = word_near(data, size, hash_mix(3, seed) % size);
    char word[64] = {0};
    if (dice % 4 == 1)
        snprintf(word, sizeof word, "%s", values[hash_mix(4, seed) % COUNT_OF(values)]);
    else
        memcpy(word, data + other.begin, other.length < sizeof word ? other.length : 0);
    size_t length = strlen(word), end = old.begin + old.length;
    if (size - old.length + length > room)
        return size;
    memmove(data + old.begin + length, data + end, size - end);
    for (size_t i = 0; i < length; i++)
        data[old.begin + i] = (uint8_t)word[i];
    return size - old.length + length;
}
