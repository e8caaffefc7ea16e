#define _XOPEN_SOURCE 700 /* for realpath */

#include "eval/forms.h"

#include "eval/arrays.h"
#include "eval/definitions.h"
#include "eval/expressions.h"
#include "eval/macros.h"
#include "eval/scopes.h"
#include "eval/trees.h"
#include "eval/values.h"

#include <stdlib.h>
#include <string.h>

Node *only_argument(Evaluator *ev, Node *call) {
    if (call->count != 2)
        fail(ev, "`%s` takes 1 argument, but is given %d", quote(ev, call->args[0]),
             call->count - 1);
    return call->args[1];
}

void freeze_globals(Evaluator *ev, const Node *node) {
    tick(ev);
    const Binding *binding = node->kind == NODE_NAME ? find_binding(ev, node) : NULL;
    if (binding && binding->value && !is_static(binding->value) &&
        !map_get(&ev->lessons->frozen, node->name)) {
        map_put(ev->arena, &ev->lessons->frozen, node->name, (void *)node->name);
        ev->lessons->count++;
    }
    for (int i = 0; i < node->count; i++)
        freeze_globals(ev, node->args[i]);
}

static bool static_condition(Evaluator *ev, Node *node) {
    bool was_freezing = ev->place.freezes_environment;
    ev->place.freezes_environment = true;
    const IrValue *condition = eval_condition(ev, node);
    ev->place.freezes_environment = was_freezing;
    if (!ir_is_const(condition)) {
        freeze_globals(ev, node);
        fail_at(ev, node, "`@static` needs `%s` to be known at compile time", quote(ev, node));
    }
    return condition->integer;
}

static Value *form_static(Evaluator *ev, Node *call) {
    Node *node = only_argument(ev, call);
    if (node->kind == NODE_AND || node->kind == NODE_OR) {
        bool holds = static_condition(ev, node->args[0]);
        return holds == (node->kind == NODE_AND) ? eval(ev, node->args[1]) : make_bool(ev, holds);
    }
    if (node->kind != NODE_IF)
        fail(ev, "`@static` needs an `if`, `?:`, `&&` or `||`");
    while (!static_condition(ev, node->args[0])) {
        if (node->count < 3)
            return ev->nothing;
        node = node->args[2];
        if (node->kind != NODE_IF)
            return eval(ev, node);
    }
    return eval(ev, node->args[1]);
}

static Value *form_views(Evaluator *ev, Node *call) {
    ev->place.lexical.slices_are_views = true;
    return eval(ev, only_argument(ev, call));
}

static Value *form_view(Evaluator *ev, Node *call) {
    Node *node = only_argument(ev, call);
    if (node->kind != NODE_REF)
        fail(ev, "`@view` needs a subscripted array, such as `A[2:end]`");
    Value *array = eval_value(ev, node->args[0]);
    return call_indexed(ev, "view", node->args[0], array, NULL, eval_subscripts(ev, node, array));
}

static Node *add_dots(Evaluator *ev, Node *node);

/* `f(x)` becomes `f.(x)`. An operator's call becomes the same, which means what `.+` does. */
static Node *dot_call(Evaluator *ev, Node *call) {
    Node *dotted = node_new(ev->arena, NODE_DOT, call->span, 2);
    dotted->args[0] = call->args[0];
    dotted->args[1] = node_new(ev->arena, NODE_TUPLE, call->span, call->count - 1);
    for (int i = 1; i < call->count; i++)
        dotted->args[1]->args[i - 1] = add_dots(ev, call->args[i]);
    return dotted;
}

static Name with_dot(Evaluator *ev, const char *operator) {
    return intern(ev->workspace, format_text(ev->arena, ".%s", operator+(*operator== '.')));
}

static Node *add_dots(Evaluator *ev, Node *node) {
    if (node->kind == NODE_DOLLAR)
        return node->args[0];
    bool is_range = node->kind == NODE_CALL && node->args[0]->kind == NODE_NAME &&
                    !strcmp(node->args[0]->name, ":");
    if (node->kind == NODE_CALL && node->args[0]->kind == NODE_DOLLAR) { /* `$f(x)` keeps no dot */
        Node *call = copy_node(ev, node);
        call->args[0] = node->args[0]->args[0];
        return call;
    }
    if (!node->count || is_range || node->kind == NODE_QUOTED || node->kind == NODE_QUOTE)
        return node;
    if (node->kind == NODE_CALL)
        return dot_call(ev, node);
    Node *copy = copy_node(ev, node);
    bool keeps_first = node->kind == NODE_FOR || node->kind == NODE_LET ||
                       node->kind == NODE_FUNCTION ||
                       (node->kind == NODE_ASSIGN && is_signature(node->args[0]));
    for (int i = keeps_first; i < node->count; i++)
        copy->args[i] = add_dots(ev, node->args[i]);
    for (int i = 1; node->kind == NODE_COMPARISON && i < node->count; i += 2)
        if (node->args[i]->kind == NODE_NAME)
            copy->args[i] = name_node(ev, with_dot(ev, node->args[i]->name));
    if (node->kind == NODE_AND || node->kind == NODE_OR)
        copy->kind = node->kind == NODE_AND ? NODE_DOT_AND : NODE_DOT_OR;
    if ((node->kind == NODE_ASSIGN && !keeps_first) || node->kind == NODE_UPDATE) {
        copy->name = with_dot(ev, node_head(node));
        copy->kind = NODE_UPDATE;
    }
    return copy;
}

static Value *form_dots(Evaluator *ev, Node *call) {
    return eval(ev, add_dots(ev, only_argument(ev, call)));
}

static Value *form_is_defined(Evaluator *ev, Node *call) {
    Node *name = only_argument(ev, call);
    if (name->kind != NODE_NAME)
        fail(ev, "`@isdefined` needs a name");
    Binding *binding = find_binding(ev, name);
    Value *value = binding ? peek_binding(ev, binding) : NULL;
    return value && value->kind == VALUE_MAYBE ? value->items[0] : make_bool(ev, value);
}

static char *absolute_path(Evaluator *ev) {
    const char *path = ev->place.where.source->path;
    char *resolved = realpath(path, NULL);
    char *copy = (char *)format_text(ev->arena, "%s", resolved ? resolved : path);
    free(resolved);
    return copy;
}

static Value *form_file(Evaluator *ev, Node *call) {
    (void)call;
    return make_string(ev, absolute_path(ev));
}

static Value *form_folder(Evaluator *ev, Node *call) {
    (void)call;
    char *path = absolute_path(ev), *slash = strrchr(path, '/');
    if (slash)
        slash[slash == path] = '\0';
    return make_string(ev, slash ? path : ".");
}

static Value *form_line(Evaluator *ev, Node *call) {
    (void)call;
    return make_int(ev, span_position(ev->place.where).line);
}

const FormEntry base_forms[] = {
    {"@static", form_static}, {"@generated", form_generated},
    {"@views", form_views},   {"@view", form_view},
    {"@__dot__", form_dots},  {"@isdefined", form_is_defined},
    {"@__FILE__", form_file}, {"@__DIR__", form_folder},
    {"@__LINE__", form_line}, {0},
};
