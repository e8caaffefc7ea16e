#include "driver/commands.h"

#include "driver/cache.h"
#include "driver/config.h"
#include "driver/path.h"
#include "driver/process.h"
#include "driver/toolchain.h"

#include <string.h>
#include <unistd.h>

static void print_row(const char *label, const char *text) {
    printf("%-12s%.*s\n", label, (int)strcspn(text, "\n"), text);
}

static void print_machine(Arena *arena) {
    const char *model = processor_fact(arena, "model name");
    const char *threads = environment_value("OMP_NUM_THREADS");
    print_row("processor", format_text(arena, "%s, %ld online", *model ? model : "unnamed",
                                       sysconf(_SC_NPROCESSORS_ONLN)));
    print_row("threads", threads ? format_text(arena, "%s, from OMP_NUM_THREADS", threads)
                                 : "one for each processor; OMP_NUM_THREADS sets another number");
    print_row("targets", "cpu; this version has no GPU target");
    const char *cache = cache_folder(arena);
    if (!cache)
        cache = "none, so `run` compiles each time; set STENCILC_CACHE";
    else if (!access(cache, F_OK) && (!is_folder(cache) || access(cache, W_OK)))
        cache = format_text(arena, "%s cannot be written; set STENCILC_CACHE", cache);
    print_row("cache", cache);
}

static const char *version_of(Arena *arena, const char *compiler) {
    Words words = {0};
    PUSH(arena, words, compiler);
    PUSH(arena, words, "--version");
    Text log = {.arena = arena};
    return run_processes(&words, 1, &log) ? text_string(&log) : "unknown version";
}

Status command_doctor(Workspace *workspace, const Options *options) {
    Arena *arena = &workspace->arena;
    print_row("stencilc", STENCILC_VERSION);
    print_machine(arena);
    Toolchain toolchain = {.workspace = workspace, .options = options};
    Status status = toolchain_find(&toolchain);
    if (status != STATUS_OK)
        return status;
    print_row("headers", toolchain.include_folder);
    print_row("library", toolchain.library);
    bool any_works = false;
    for (int i = 0; i < toolchain.compilers.count; i++) {
        const char *compiler = toolchain.compilers.items[i];
        Text log = {.arena = arena};
        bool works = has_openmp(&toolchain, compiler, &log);
        print_row("compiler", format_text(arena, "%s: %s", compiler, version_of(arena, compiler)));
        if (works) {
            print_row("", any_works ? "has OpenMP" : "has OpenMP, and is the one used");
        } else {
            print_row("",
                      format_text(arena, "cannot build OpenMP programs: %s", text_string(&log)));
            if (strstr(path_name(compiler), "clang"))
                print_row("", "Clang needs the package libomp-dev for that");
        }
        any_works |= works;
    }
    if (!any_works)
        report_error(workspace, (Span){0},
                     "no C compiler with OpenMP was found; " HOW_TO_GET_A_COMPILER);
    return any_works ? STATUS_OK : STATUS_FAILED;
}
