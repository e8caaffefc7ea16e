#include "driver/toolchain.h"

#include "driver/compile.h"
#include "driver/config.h"
#include "driver/files.h"
#include "driver/path.h"
#include "driver/process.h"

#include <dirent.h>
#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#if defined(__x86_64__)
#define NATIVE_FLAGS "-march=native -DSTC_NATIVE"
#else
#define NATIVE_FLAGS "-DSTC_NATIVE" /* compilers for other machines differ on -march=native */
#endif

static const char COMMON_FLAGS[] = "-std=c11 -O2 -fopenmp -ffp-contract=off -fno-math-errno";

static const char OPENMP_PROBE[] = "#include <omp.h>\n"
                                   "int main(void) {\n"
                                   "#pragma omp parallel\n"
                                   "    omp_get_thread_num();\n"
                                   "}\n";

/* Both layouts are relative to the executable, so that either tree can be moved. */
static bool find_runtime(Toolchain *toolchain) {
    static const struct {
        const char *header, *library;
    } LAYOUTS[] = {
        {BUILT_INCLUDE_FOLDER "/stencilc.h", BUILT_LIBRARY_FOLDER "/libstencilc.a"},
        {INSTALLED_INCLUDE_FOLDER "/stencilc.h", INSTALLED_LIBRARY_FOLDER "/libstencilc.a"},
    };
    Arena *arena = &toolchain->workspace->arena;
    const char *self = path_resolve(arena, "/proc/self/exe");
    if (!self)
        return FAIL(toolchain->workspace, "cannot find stencilc's own file: %s", strerror(errno));
    const char *header = NULL, *library = NULL;
    for (int i = 0; i < COUNT_OF(LAYOUTS); i++) {
        header = path_beside(arena, self, LAYOUTS[i].header);
        library = path_beside(arena, self, LAYOUTS[i].library);
        toolchain->library = path_resolve(arena, library);
        if (toolchain->library && path_resolve(arena, header)) {
            toolchain->include_folder = path_resolve(arena, path_beside(arena, header, "."));
            return true;
        }
    }
    return FAIL(toolchain->workspace,
                "the runtime's `%s` is missing; `meson install` puts it there",
                toolchain->library ? header : library);
}

static void add_compiler(Toolchain *toolchain, const char *name) {
    Arena *arena = &toolchain->workspace->arena;
    const char *path = find_program(arena, name);
    for (int i = 0; path && i < toolchain->compilers.count; i++)
        if (is_same_file(path, toolchain->compilers.items[i]))
            return;
    if (path)
        PUSH(arena, toolchain->compilers, path);
}

Status toolchain_find(Toolchain *toolchain) {
    static const char *const USUAL[] = {"clang", "gcc", "cc"};
    const char *given = toolchain->options->cc;
    const char *chosen = given ? given : environment_value("STENCILC_CC");
    if (!find_runtime(toolchain))
        return STATUS_FAILED;
    for (int i = 0; i < (chosen ? 1 : COUNT_OF(USUAL)); i++)
        add_compiler(toolchain, chosen ? chosen : USUAL[i]);
    if (toolchain->compilers.count)
        return STATUS_OK;
    if (!chosen) {
        report_error(toolchain->workspace, (Span){0},
                     "no C compiler is on the PATH; " HOW_TO_GET_A_COMPILER);
        return STATUS_FAILED;
    }
    report_error(toolchain->workspace, (Span){0}, "cannot find the C compiler `%s`, which %s names",
                 chosen, given ? "--cc" : "STENCILC_CC");
    return STATUS_WRONG_CALL;
}

static Recipe recipe_of(const Toolchain *toolchain, const char *compiler) {
    Arena *arena = &toolchain->workspace->arena;
    const Options *options = toolchain->options;
    Recipe recipe = {.compiler = compiler, .is_executable = options->product != PRODUCT_LIBRARY};
    add_flags(arena, &recipe.flags, COMMON_FLAGS);
    if (options->command == COMMAND_RUN)
        add_flags(arena, &recipe.flags, NATIVE_FLAGS);
    PUSH(arena, recipe.flags, format_text(arena, "-I%s", toolchain->include_folder));
    if (recipe.is_executable) {
        PUSH(arena, recipe.libraries, toolchain->library);
    } else {
        add_flags(arena, &recipe.flags, "-shared -fPIC -Xlinker");
        PUSH(arena, recipe.flags, format_text(arena, "-soname=%s", path_name(options->output)));
        /* Its callers need the whole C API, whatever the kernels happen to use. */
        add_flags(arena, &recipe.libraries, "-Wl,--whole-archive");
        PUSH(arena, recipe.libraries, toolchain->library);
        add_flags(arena, &recipe.libraries, "-Wl,--no-whole-archive");
    }
    add_flags(arena, &recipe.libraries, "-lm");
    add_flags(arena, &recipe.users_flags, environment_value("STENCILC_CFLAGS"));
    return recipe;
}

bool has_openmp(const Toolchain *toolchain, const char *compiler, Text *log) {
    Text source = {.arena = &toolchain->workspace->arena}, binary = source;
    text_add(&source, OPENMP_PROBE);
    Recipe recipe = {.compiler = compiler};
    add_flags(source.arena, &recipe.flags, COMMON_FLAGS);
    return compile(&recipe, &source, &binary, log);
}

/* A log, as the lines that follow a message. */
static const char *log_lines(Text *log) {
    while (log->length && log->bytes[log->length - 1] == '\n')
        log->bytes[--log->length] = '\0';
    return log->length ? format_text(log->arena, "\n%s", log->bytes) : "";
}

/* A compiler is probed only once it has failed, which spares the usual case a second start. */
bool toolchain_compile(const Toolchain *toolchain, const Text *source, Text *binary) {
    Workspace *workspace = toolchain->workspace;
    Text probe_log = {.arena = &workspace->arena};
    Scratch scratch;
    if (!scratch_open(&workspace->arena, &scratch))
        return FAIL(workspace, "cannot make a folder in `%s`: %s; set TMPDIR to another place",
                    temporary_folder(), strerror(errno));
    scratch_close(&scratch);
    for (int i = 0; i < toolchain->compilers.count; i++) {
        const char *compiler = toolchain->compilers.items[i];
        Text log = {.arena = &workspace->arena};
        Recipe recipe = recipe_of(toolchain, compiler);
        if (compile(&recipe, source, binary, &log))
            return true;
        if (has_openmp(toolchain, compiler, &probe_log))
            return FAIL(workspace, "`%s` could not compile the C that was made from `%s`%s",
                        compiler, toolchain->options->subject, log_lines(&log));
    }
    return FAIL(workspace,
                "`%s` cannot build OpenMP programs, and a compiler that can is needed; %s%s",
                toolchain->compilers.items[0], HOW_TO_GET_A_COMPILER, log_lines(&probe_log));
}

const char *processor_fact(Arena *arena, const char *name) {
    enum { FIRST_PROCESSOR_BYTES = 8192 };
    Text facts = {.arena = arena};
    text_add(&facts, "\n");
    read_file(&facts, "/proc/cpuinfo", FIRST_PROCESSOR_BYTES);
    const char *line = strstr(facts.bytes, format_text(arena, "\n%s\t", name));
    const char *value = line ? strstr(line, ": ") : NULL;
    return value ? format_text(arena, "%.*s", (int)strcspn(value + 2, "\n"), value + 2) : "";
}

static void describe_content(Text *text, const char *path) {
    Text content = {.arena = text->arena};
    struct dirent **entries = NULL;
    int count = scandir(path, &entries, NULL, alphasort);
    if (count < 0 && read_file(&content, path, SIZE_MAX))
        text_printf(text, "%s %" PRIx64 "\n", path, hash_bytes(content.bytes, content.length));
    for (int i = 0; i < count; i++) {
        if (*entries[i]->d_name != '.')
            describe_content(text, format_text(text->arena, "%s/%s", path, entries[i]->d_name));
        free(entries[i]);
    }
    free(entries);
}

void toolchain_describe(const Toolchain *toolchain, Text *text) {
    Arena *arena = text->arena;
    for (int i = 0; i < toolchain->compilers.count; i++) {
        const char *compiler = toolchain->compilers.items[i];
        struct stat facts = {0};
        stat(compiler, &facts);
        text_printf(text, "%s %jd %jd.%ld\n", compiler, (intmax_t)facts.st_size,
                    (intmax_t)facts.st_mtim.tv_sec, facts.st_mtim.tv_nsec);
    }
    Recipe recipe = recipe_of(toolchain, "");
    Words command = whole_command(arena, &recipe, (Words){0}, "");
    for (int i = 0; i < command.count; i++)
        text_printf(text, "%s\n", command.items[i]);
    describe_content(text, toolchain->library);
    describe_content(text, format_text(arena, "%s/stencilc.h", toolchain->include_folder));
    describe_content(text, format_text(arena, "%s/stencilc", toolchain->include_folder));
    /* Machines of several kinds may share one home folder. */
    text_printf(text, "%s\n%s\n", processor_fact(arena, "model name"),
                processor_fact(arena, "flags"));
}
