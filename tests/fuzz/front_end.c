/* A libFuzzer target: any bytes must give either a tree that prints, or an error.
 *
 *     CC=clang meson setup build-fuzz -Db_sanitize=address,undefined -Db_lundef=false \
 *         -Dc_args=-fsanitize=fuzzer-no-link
 *     ninja -C build-fuzz tests/fuzz/front_end
 *     mkdir corpus && build-fuzz/tests/fuzz/front_end -max_len=2000 corpus tests/conformance
 */
#include "base/diagnostics.h"
#include "syntax/syntax.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    Workspace workspace = {0};
    char *bytes = calloc(size + 1, 1); /* outside the arena, so that ASan sees its ends */
    if (!bytes)
        abort();
    memcpy(bytes, data, size);
    const Node *tree =
        parse_source(&workspace, source_new(&workspace.arena, "fuzz.stc", bytes, (int)size));
    if (!tree != (error_count(&workspace) > 0))
        abort();
    if (tree) {
        Text text = {.arena = &workspace.arena};
        node_dump(&text, tree);
        node_unparse(&text, tree);
    }
    free(bytes);
    arena_free(&workspace.arena);
    return 0;
}
