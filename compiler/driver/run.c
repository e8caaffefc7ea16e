#include "driver/commands.h"

#include "driver/cache.h"
#include "driver/path.h"
#include "driver/process.h"
#include "driver/toolchain.h"
#include "driver/translate.h"

#include <errno.h>
#include <string.h>

/* The emitted C is part of the cache's key, and stands for every file and option behind it. */
Status command_run(Workspace *workspace, const Options *options) {
    Arena *arena = &workspace->arena;
    Emitted emitted;
    if (!translate(workspace, options, &emitted))
        return STATUS_FAILED;
    Toolchain toolchain = {.workspace = workspace, .options = options};
    Status status = toolchain_find(&toolchain);
    if (status != STATUS_OK)
        return status;

    Text key = {.arena = arena}, executable = {.arena = arena};
    toolchain_describe(&toolchain, &key);
    text_append(&key, emitted.source.bytes, emitted.source.length);
    const char *path = cache_path(path_stem(arena, options->subject), &key);
    if (!path || !cache_load(path, &key, &executable)) {
        if (!toolchain_compile(&toolchain, &emitted.source, &executable))
            return STATUS_FAILED;
        if (path && !cache_store(path, &key, &executable))
            path = NULL;
    }

    Words words = {0};
    PUSH(arena, words, options->subject);
    for (int i = 0; i < options->arguments.count; i++)
        PUSH(arena, words, options->arguments.items[i]);
    print_diagnostics(workspace, stderr);
    workspace->diagnostics.count = 0;
    become_program(path, &executable, words);
    report_error(workspace, (Span){0}, "cannot start the compiled program: %s", strerror(errno));
    return STATUS_FAILED;
}
