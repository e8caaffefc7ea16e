#include "driver/compile.h"

#include "driver/files.h"
#include "driver/process.h"

#include <errno.h>
#include <stdint.h>
#include <string.h>
#include <unistd.h>

/* See STC_PART in <stencilc/kernel.h>. Each part leaves the others' definitions unused. */
static const char *const PART_FLAGS[] = {
    "-DSTC_PART=STC_HOST_PART",
    "-DSTC_PART=STC_POINT_PART -DSTC_WITHOUT_MAIN -Wno-unused",
    "-DSTC_PART=STC_VECTOR_PART -DSTC_WITHOUT_MAIN -Wno-unused",
};

/* A shorter source is compiled sooner than three compilers start. */
enum { LEAST_SPLIT_BYTES = 24 << 10 };

void add_flags(Arena *arena, Words *words, const char *flags) {
    static const char SPACES[] = " \t\n";
    while (flags && *(flags += strspn(flags, SPACES))) {
        int length = (int)strcspn(flags, SPACES);
        PUSH(arena, *words, format_text(arena, "%.*s", length, flags));
        flags += length;
    }
}

static void add_words(Arena *arena, Words *words, Words more) {
    for (int i = 0; i < more.count; i++)
        PUSH(arena, *words, more.items[i]);
}

Words whole_command(Arena *arena, const Recipe *recipe, Words inputs, const char *output) {
    Words words = {0};
    PUSH(arena, words, recipe->compiler);
    add_words(arena, &words, recipe->flags);
    PUSH(arena, words, "-o");
    PUSH(arena, words, output);
    add_words(arena, &words, inputs);
    add_words(arena, &words, recipe->libraries);
    add_words(arena, &words, recipe->users_flags);
    return words;
}

static bool compile_in_parts(Recipe recipe, Words inputs, const char *output, Text *log) {
    Arena *arena = log->arena;
    /* The user's flags may be for the compiler or for the linker. */
    add_flags(arena, &recipe.users_flags, "-Wno-unused-command-line-argument");
    Recipe part = recipe;
    part.libraries = (Words){0};
    Words commands[COUNT_OF(PART_FLAGS)], objects = {0};
    for (int i = 0; i < COUNT_OF(PART_FLAGS); i++) {
        PUSH(arena, objects, format_text(arena, "%s%d.o", output, i));
        commands[i] = whole_command(arena, &part, inputs, objects.items[i]);
        add_flags(arena, &commands[i], "-c");
        add_flags(arena, &commands[i], PART_FLAGS[i]);
    }
    Words link = whole_command(arena, &recipe, objects, output);
    return run_processes(commands, COUNT_OF(commands), log) && run_processes(&link, 1, log);
}

static bool run_compiler(const Recipe *recipe, const Text *source, const char *input,
                         const char *output, Text *log) {
    Words inputs = {&input, 1, 1};
    if (recipe->is_executable && source->length >= LEAST_SPLIT_BYTES &&
        sysconf(_SC_NPROCESSORS_ONLN) > 1)
        return compile_in_parts(*recipe, inputs, output, log);
    Words command = whole_command(log->arena, recipe, inputs, output);
    return run_processes(&command, 1, log);
}

bool compile(const Recipe *recipe, const Text *source, Text *binary, Text *log) {
    Arena *arena = log->arena;
    Scratch scratch;
    if (!scratch_open(arena, &scratch)) {
        text_printf(log, "cannot make a folder in `%s`: %s\n", temporary_folder(), strerror(errno));
        return false;
    }
    const char *input = format_text(arena, "%s/program.c", scratch.folder);
    const char *output = format_text(arena, "%s/program", scratch.folder);
    const char *failed_file = write_outputs(arena, &(Output){input, source, false}, 1);
    bool compiled = !failed_file && run_compiler(recipe, source, input, output, log);
    if (compiled && !read_file(binary, output, SIZE_MAX))
        failed_file = output;
    if (failed_file)
        text_printf(log, "`%s`: %s\n", failed_file, strerror(errno));
    scratch_close(&scratch);
    return compiled && !failed_file;
}
