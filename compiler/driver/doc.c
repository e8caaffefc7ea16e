#include "driver/commands.h"

#include "driver/stdlib.h"

#include <string.h>

enum { LINE_WIDTH = 100 };

static const char *last_part(const char *module) {
    const char *dot = strrchr(module, '.');
    return dot ? dot + 1 : module;
}

static const char *without_sign(const char *name) {
    return name + (*name == '@');
}

static bool names_module(const char *word, const char *module) {
    return !strcmp(word, module) || !strcmp(word, last_part(module));
}

/* Takes `@inn`, `inn`, and either after its module and a dot. */
static bool names_entry(Workspace *workspace, const char *word, const DocEntry *entry) {
    if (!entry->name)
        return false;
    const char *name = last_part(word);
    if (name > word + 1 &&
        !names_module(intern_bytes(workspace, word, (size_t)(name - word - 1)), entry->module))
        return false;
    return !strcmp(name, entry->name) || !strcmp(name, without_sign(entry->name));
}

static Words list_modules(Arena *arena, DocEntries docs) {
    Words modules = {0};
    for (int i = 0; i < docs.count; i++) {
        int place = 0;
        while (place < modules.count && strcmp(modules.items[place], docs.items[i].module))
            place++;
        if (place == modules.count)
            PUSH(arena, modules, docs.items[i].module);
    }
    return modules;
}

static void print_paragraphs(const char *text) {
    text += strspn(text, "\n");
    size_t length = strlen(text);
    while (length && strchr(" \n", text[length - 1]))
        length--;
    printf("\n%.*s\n", (int)length, text);
}

static void print_module_text(DocEntries docs, const char *module) {
    for (int i = 0; i < docs.count; i++)
        if (!docs.items[i].name && !strcmp(docs.items[i].module, module))
            print_paragraphs(docs.items[i].text);
}

/* Whether this is a name of the module, and not just a further method of the one before. */
static bool starts_name(DocEntries docs, int place, const char *module) {
    const DocEntry *entry = &docs.items[place], *before = place ? entry - 1 : NULL;
    return entry->name && !strcmp(entry->module, module) &&
           !(before && before->name && !strcmp(before->name, entry->name) &&
             !strcmp(before->module, module));
}

static void print_module(DocEntries docs, const char *module) {
    printf("%s\n", module);
    print_module_text(docs, module);
    size_t column = LINE_WIDTH;
    for (int i = 0; i < docs.count; i++) {
        if (!starts_name(docs, i, module))
            continue;
        size_t width = 2 + strlen(docs.items[i].name);
        bool wraps = column + width > LINE_WIDTH;
        printf("%s  %s", wraps ? "\n" : "", docs.items[i].name);
        column = (wraps ? 0 : column) + width;
    }
    printf("\n");
}

static void print_reference(DocEntries docs, Words modules) {
    printf("# Reference\n\nThe standard library's docstrings, as `stencilc doc NAME` shows them. "
           "`scripts/reference` writes this page.\n");
    for (int m = 0; m < modules.count; m++) {
        printf("\n## %s\n", modules.items[m]);
        print_module_text(docs, modules.items[m]);
        for (int i = 0; i < docs.count; i++) {
            const DocEntry *entry = &docs.items[i];
            if (starts_name(docs, i, modules.items[m]))
                printf("\n### `%s`\n", entry->name);
            if (entry->name && !strcmp(entry->module, modules.items[m]))
                print_paragraphs(entry->text);
        }
    }
}

static void refuse_name(Workspace *workspace, DocEntries docs, const char *word) {
    Suggestion suggestion = {.wanted = without_sign(last_part(word))};
    for (int i = 0; i < docs.count; i++) {
        const char *name = docs.items[i].name;
        suggestion_consider(&suggestion, last_part(docs.items[i].module));
        if (name)
            suggestion_consider(&suggestion, without_sign(name));
    }
    for (int i = 0; i < docs.count; i++)
        if (docs.items[i].name && suggestion.best == without_sign(docs.items[i].name))
            suggestion.best = docs.items[i].name;
    report_error(workspace, (Span){0}, "the standard library documents no `%s`%s", word,
                 suggestion.best ? suggestion_text(&workspace->arena, &suggestion)
                                 : "; `stencilc doc` lists its modules");
}

static bool print_matches(Workspace *workspace, DocEntries docs, Words modules, const char *word) {
    int found = 0;
    for (int m = 0; m < modules.count; m++)
        if (names_module(word, modules.items[m])) {
            printf("%s", found++ ? "\n" : "");
            print_module(docs, modules.items[m]);
        }
    for (int i = 0; i < docs.count; i++) {
        const DocEntry *entry = &docs.items[i];
        if (!names_entry(workspace, word, entry))
            continue;
        if (starts_name(docs, i, entry->module))
            printf("%s%s in %s\n", found++ ? "\n" : "", entry->name, entry->module);
        print_paragraphs(entry->text);
    }
    return found;
}

Status command_doc(Workspace *workspace, const Options *options) {
    EvalOptions library = {.stdlib = stdlib_files, .stdlib_count = stdlib_file_count};
    DocEntries docs = stdlib_docs(workspace, &library);
    if (error_count(workspace))
        return STATUS_FAILED;
    Words modules = list_modules(&workspace->arena, docs);
    if (options->markdown) {
        print_reference(docs, modules);
    } else if (!options->subject) {
        printf("`stencilc doc NAME` describes one of these modules, or a name in it:\n");
        for (int m = 0; m < modules.count; m++)
            printf("  %s\n", modules.items[m]);
    } else if (!print_matches(workspace, docs, modules, options->subject)) {
        refuse_name(workspace, docs, options->subject);
        return STATUS_WRONG_CALL;
    }
    return STATUS_OK;
}
