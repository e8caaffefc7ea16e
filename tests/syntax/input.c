/* What a table of short lines cannot show: files, limits, spans, and trees that macros build. */
#include "support.h"

#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static int set_up(void **state) {
    *state = calloc(1, sizeof(Workspace));
    return !*state;
}

static int tear_down(void **state) {
    arena_free(&((Workspace *)*state)->arena);
    free(*state);
    return 0;
}

/* Checks for exactly one error, and forgets it. */
static void assert_error(Workspace *workspace, const char *words) {
    assert_int_equal(workspace->diagnostics.count, 1);
    const char *message = text_string(&workspace->diagnostics.items[0].text);
    if (!strstr(message, words))
        fail_msg("no `%s` in: %.300s", words, message);
    workspace->diagnostics.count = 0;
}

static const Source *read_file_of(Workspace *workspace, const char *bytes, size_t length) {
    char path[] = "syntax-input-XXXXXX";
    int file = mkstemp(path);
    assert_true(file >= 0);
    assert_int_equal(write(file, bytes, length), length);
    close(file);
    const Source *source = source_read(workspace, path, (Span){0});
    unlink(path);
    return source;
}

#define READ(workspace, literal) read_file_of(workspace, literal, sizeof(literal) - 1)

static void reads_files(void **state) {
    Workspace *workspace = *state;
    assert_string_equal(READ(workspace, "τ = 1\r\n")->text, "τ = 1\r\n");
    assert_int_equal(parse_source(workspace, READ(workspace, ""))->count, 0);
    assert_int_equal(workspace->inputs.count, 2);
}

static void refuses_what_is_not_text(void **state) {
    Workspace *workspace = *state;
    assert_null(READ(workspace, "\xff\xfex\0=\0y\0"));
    assert_error(workspace, ":1:1: error: this file is UTF-16");
    assert_null(READ(workspace, "\0x\0=\0y"));
    assert_error(workspace, "UTF-16");
    assert_null(READ(workspace, "x = 1\n# 20 \xb0\n"));
    assert_error(workspace, ":2:6: error: the byte 0xB0 is not UTF-8; if the file is Latin-1");
    assert_null(READ(workspace, "x = 1\n\0"));
    assert_error(workspace, ":2:1: error: a NUL byte");
    assert_null(source_read(workspace, ".", (Span){0}));
    assert_error(workspace, "cannot read `.`: it is a folder");
    assert_null(source_read(workspace, "absent.stc", (Span){0}));
    assert_error(workspace, "cannot read `absent.stc`");
    size_t too_large = (16 << 20) + 1;
    assert_null(read_file_of(workspace, arena_alloc(&workspace->arena, too_large), too_large));
    assert_error(workspace, "too large");
}

static void sees_what_the_eye_cannot(void **state) {
    Workspace *workspace = *state;
    assert_string_equal(outcome(workspace, "e\u0301\u00a0=\u00a0\u00e9"), "(= \u00e9 \u00e9)");
    assert_null(parse_text(workspace, "x\u200b = 1"));
    assert_error(workspace, ":1:2: error: invisible character U+200B");
}

/* `start`, then `opening` many times, `middle`, and `closing` as many times. */
typedef struct {
    const char *start, *opening, *middle, *closing;
} Pattern;

static Node *parse_repeated(Workspace *workspace, Pattern pattern, int count) {
    Text text = {.arena = &workspace->arena};
    text_add(&text, pattern.start);
    for (int i = 0; i < count; i++)
        text_add(&text, pattern.opening);
    text_add(&text, pattern.middle);
    for (int i = 0; i < count; i++)
        text_add(&text, pattern.closing);
    return parse_text(workspace, text_string(&text));
}

static void limits_depth(void **state) {
    static const Pattern patterns[] = {
        {"", "(", "a", ")"},
        {"", "f(", "a", ")"},
        {"", "a - ", "a", ""},
        {"", "a = ", "a", ""},
        {"", "!", "a", ""},
        {"", "", "a", ".b"},
        {"", "@m ", "a", ""},
        {"", "\"$(", "a", ")\""},
        {"", "a ? b : ", "c", ""},
        {"", "begin ", "a", " end"},
        {"if a\n", "elseif b\n", "end", ""},
    };
    for (int i = 0; i < COUNT_OF(patterns); i++) {
        assert_non_null(parse_repeated(*state, patterns[i], 450));
        assert_null(parse_repeated(*state, patterns[i], 1100));
        assert_error(*state, "more than 1000 deep");
        assert_null(parse_repeated(*state, patterns[i], 30000));
        assert_error(*state, "more than 1000 deep");
    }
}

static void limits_names(void **state) {
    Pattern name = {"a", "\u0301\u0323", "", ""};
    assert_non_null(parse_repeated(*state, name, 200));
    assert_null(parse_repeated(*state, name, 30000));
    assert_error(*state, "a name may have at most 1000 bytes");
}

static void does_not_limit_width(void **state) {
    static const Pattern patterns[] = {
        {"f(", "a, ", ")", ""}, {"", "a + ", "a", ""},         {"[", "a ", "]", ""},
        {"@m ", "a ", "", ""},  {"begin\n", "a\n", "end", ""}, {"\"", "$a", "\"", ""},
    };
    enum { WIDTH = 30000 };
    for (int i = 0; i < COUNT_OF(patterns); i++)
        assert_in_range(parse_repeated(*state, patterns[i], WIDTH)->args[0]->count, WIDTH,
                        WIDTH + 2);
}

static void spans_cover_what_was_written(void **state) {
    Workspace *workspace = *state;
    Arena *arena = &workspace->arena;
    const Node *call = parse_text(workspace, "  @m (a + b) * f(-1)  # remark\n")->args[0];
    const Node *product = call->args[1];
    assert_string_equal(span_quote(arena, call->span), "@m (a + b) * f(-1)");
    assert_string_equal(span_quote(arena, call->args[0]->span), "@m");
    assert_string_equal(span_quote(arena, product->span), "(a + b) * f(-1)");
    assert_string_equal(span_quote(arena, product->args[0]->span), "*");
    assert_string_equal(span_quote(arena, product->args[1]->span), "a + b");
    assert_string_equal(span_quote(arena, product->args[2]->args[1]->span), "-1");
}

static void finds_kinds_by_head(void **state) {
    (void)state;
    assert_int_equal(node_kind_of_head("call"), NODE_CALL);
    assert_int_equal(node_kind_of_head("="), NODE_ASSIGN);
    assert_int_equal(node_kind_of_head(".+="), NODE_UPDATE);
    assert_int_equal(node_kind_of_head("elseif"), NODE_IF);
    assert_int_equal(node_kind_of_head("<="), NODE_KIND_COUNT);
    assert_int_equal(node_kind_of_head(""), NODE_KIND_COUNT);
}

static Node *node_of_kind(Arena *arena, NodeKind kind, int count) {
    Node *node = node_new(arena, kind, (Span){0}, count);
    if (kind == NODE_UPDATE)
        node->name = "+=";
    return node;
}

/* A macro may give any head any number of arguments, of any kind. */
static void prints_malformed_trees(void **state) {
    Arena *arena = &((Workspace *)*state)->arena;
    for (NodeKind kind = NODE_CALL; kind < NODE_UNSUPPORTED; kind++)
        for (NodeKind inner = NODE_VALUE; inner < NODE_UNSUPPORTED; inner++)
            for (int count = 1; count <= 4; count++) {
                Node *node = node_of_kind(arena, kind, count);
                for (int i = 0; i < count; i++)
                    node->args[i] = node_of_kind(arena, inner, 0);
                Text text = {.arena = arena};
                node_unparse(&text, node);
                if (inner == NODE_VALUE && !strstr(text_string(&text), "<value>"))
                    fail_msg("a `%s` lost its arguments: %s", node_head(node), text_string(&text));
            }
}

#define TEST(function) cmocka_unit_test_setup_teardown(function, set_up, tear_down)

int main(void) {
    const struct CMUnitTest tests[] = {
        TEST(reads_files),
        TEST(refuses_what_is_not_text),
        TEST(sees_what_the_eye_cannot),
        TEST(limits_depth),
        TEST(limits_names),
        TEST(does_not_limit_width),
        TEST(spans_cover_what_was_written),
        TEST(finds_kinds_by_head),
        TEST(prints_malformed_trees),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
