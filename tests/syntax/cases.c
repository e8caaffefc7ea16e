/* Runs the tables in this folder, whose path is the program's argument. */
#include "support.h"

#include <stdlib.h>

typedef const char *Observe(Workspace *workspace, const char *source);

static const char *replace(Arena *arena, const char *text, const char *old, const char *new) {
    Text result = {.arena = arena};
    for (const char *found; (found = strstr(text, old)); text = found + strlen(old)) {
        text_append(&result, text, (size_t)(found - text));
        text_add(&result, new);
    }
    text_add(&result, text);
    return text_string(&result);
}

static bool equals(const char *actual, const char *expected) {
    return !strcmp(actual, expected);
}

/* Each line of `actual` starts with the corresponding part of `expected`, and none is left over. */
static bool lines_start_with(const char *actual, const char *expected) {
    for (;;) {
        const char *bar = strstr(expected, " | "), *line_end = strchr(actual, '\n');
        if (!line_end ||
            strncmp(actual, expected, bar ? (size_t)(bar - expected) : strlen(expected)))
            return false;
        actual = line_end + 1;
        if (!bar)
            return !*actual;
        expected = bar + 3;
    }
}

/* `form` surrounds each source, and `line_end` is what `¶` stands for in it. */
static void run_table(void **folder, const char *name, Observe *observe,
                      bool (*agrees)(const char *, const char *), const char *form,
                      const char *line_end) {
    Workspace reader = {0};
    Arena *arena = &reader.arena;
    const char *path = format_text(arena, "%s/%s", (const char *)*folder, name);
    const Source *table = source_read(&reader, path, (Span){0});
    assert_non_null(table);
    int cases = 0, failures = 0;
    char *rest = arena_copy(arena, table->text, (size_t)table->length + 1);
    for (char *line; (line = strtok_r(rest, "\n", &rest));) {
        if (*line == '#')
            continue;
        char *arrow = strstr(line, " ==> ");
        assert_non_null(arrow);
        *arrow = '\0';
        Workspace workspace = {0};
        const char *source = replace(arena, replace(arena, form, "SOURCE", line), "¶", line_end);
        const char *expected = replace(arena, arrow + strlen(" ==> "), "¶", "\n");
        const char *actual = observe(&workspace, source);
        if (!agrees(actual, expected)) {
            print_error("%s\n  expected %s\n  but got  %s\n", line, expected, actual);
            failures++;
        }
        cases++;
        arena_free(&workspace.arena);
    }
    arena_free(arena);
    assert_true(cases > 0);
    assert_int_equal(failures, 0);
}

static const char *unparsed(Workspace *workspace, const char *source) {
    const Node *tree = parse_text(workspace, source);
    Text text = {.arena = &workspace->arena};
    for (int i = 0; tree && i < tree->count; i++)
        node_unparse(&text, tree->args[i]);
    return text_string(&text);
}

static void trees(void **folder) {
    run_table(folder, "trees.txt", outcome, equals, "SOURCE", "\n");
}

static void trees_from_untidy_files(void **folder) {
    run_table(folder, "trees.txt", outcome, equals, "\xef\xbb\xbfSOURCE¶", "\r\n");
    run_table(folder, "trees.txt", outcome, equals, "# a¶\t\u00a0SOURCE\u00a0\t# b¶¶", "\r");
}

static void errors(void **folder) {
    run_table(folder, "errors.txt", outcome, lines_start_with, "SOURCE", "\n");
    run_table(folder, "errors.txt", outcome, lines_start_with, "SOURCE¶", "\r\n");
    run_table(folder, "errors.txt", outcome, lines_start_with, "SOURCE¶", "\r");
}

static void printing(void **folder) {
    run_table(folder, "unparsed.txt", unparsed, equals, "SOURCE", "\n");
}

int main(int count, char **arguments) {
    if (count != 2)
        return EXIT_FAILURE;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(trees, arguments[1]),
        cmocka_unit_test_prestate(trees_from_untidy_files, arguments[1]),
        cmocka_unit_test_prestate(errors, arguments[1]),
        cmocka_unit_test_prestate(printing, arguments[1]),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
