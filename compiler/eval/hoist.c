#include "eval/hoist.h"

#include "eval/definitions.h"
#include "eval/expressions.h"
#include "eval/kernels.h"
#include "eval/scopes.h"
#include "eval/sift.h"
#include "eval/trees.h"
#include "eval/values.h"

#include <string.h>

static const char of_host[] =
    "is a variable of the code around the kernel, so it must be passed as an argument";

static bool defines_kernel(Node *node) {
    return (calls_macro(node, "@parallel") || calls_macro(node, "@parallel_indices")) &&
           defines_function(unwrapped(node));
}

bool holds_kernel(Node *node) {
    bool holds = defines_kernel(node) || is_initialization(node);
    for (int i = 0; !holds && node->kind != NODE_MACRO && i < node->count; i++)
        holds = holds_kernel(node->args[i]);
    return holds;
}

static void each_parameter(Evaluator *ev, const Node *node, NameVisitor *visit, void *data) {
    if (node->kind == NODE_NAME)
        visit(ev, node, data);
    bool is_list = node->kind == NODE_CALL || node->kind == NODE_TUPLE ||
                   node->kind == NODE_PARAMETERS || node->kind == NODE_WHERE;
    int count = is_list ? node->count : node->count > 1 || node->kind == NODE_SPLAT;
    for (int i = node->kind == NODE_CALL; i < count; i++)
        each_parameter(ev, node->args[i], visit, data);
}

static bool is_function(const Node *node) {
    return defines_function(node) || node->kind == NODE_ARROW;
}

/* The parameters and variables of this code, and if `deeply` those of the functions in it. */
static void each_local(Evaluator *ev, const Node *node, bool deeply, NameVisitor *visit,
                       void *data) {
    if (is_function(node))
        each_parameter(ev, node->args[0], visit, data);
    else if (node->kind == NODE_ASSIGN || node->kind == NODE_UPDATE)
        each_target(ev, node->args[0], visit, data);
    for (int i = 0; node->kind != NODE_GLOBAL && i < node->count; i++) {
        Node *inner = node->args[i];
        bool is_option = node->kind == NODE_MACROCALL && i < node->count - 1;
        if (!is_option && (deeply || !is_function(inner)) &&
            (node->kind != NODE_TUPLE || inner->kind != NODE_ASSIGN))
            each_local(ev, inner, deeply, visit, data);
    }
}

static void declare_of_host(Evaluator *ev, const Node *name, void *unused) {
    (void)unused;
    bind_local(ev, name, make_refused(ev, of_host));
}

static bool is_of_host(Evaluator *ev, const Node *name) {
    const Binding *binding = find_assignable(ev, name);
    return binding && binding->value && binding->value->kind == VALUE_REFUSED &&
           binding->value->reason == of_host;
}

static void add_to_set(Evaluator *ev, const Node *name, void *set) {
    map_put(ev->arena, set, name->name, set);
}

static void find_captures(Evaluator *ev, Node *node, Map *taken, Nodes *captures) {
    if (node->kind == NODE_NAME && !map_get(taken, node->name) && is_of_host(ev, node)) {
        add_to_set(ev, node, taken);
        PUSH(ev->arena, *captures, node);
    }
    for (int i = node->kind == NODE_KW; node->kind != NODE_QUOTED && i < node->count; i++)
        find_captures(ev, node->args[i], taken, captures);
}

typedef struct Shadows {
    Map parameters;
    Nodes names;
} Shadows;

static void add_shadow(Evaluator *ev, const Node *name, void *data) {
    Shadows *shadows = data;
    if (is_of_host(ev, name) && !map_get(&shadows->parameters, name->name))
        PUSH(ev->arena, shadows->names, (Node *)name);
}

/* What the kernel assigns is each point's own, even if the code around it has the same name. */
static void detach_from_host(Evaluator *ev, Method *method, const Node *definition) {
    Map taken = {0};
    Shadows shadows = {0};
    for (int i = -1; i < method->kernel->indices.count; i++) {
        const Node *names = i < 0 ? definition->args[0] : method->kernel->indices.items[i];
        each_parameter(ev, names, add_to_set, &taken);
        each_parameter(ev, names, add_to_set, &shadows.parameters);
    }
    each_local(ev, method->body, true, add_to_set, &taken);
    each_local(ev, method->body, true, add_shadow, &shadows);
    Nodes captures = {0};
    find_captures(ev, method->body, &taken, &captures);
    int count = method->parameters.count;
    for (int i = 0; i < captures.count; i++) {
        Parameter parameter = {captures.items[i], .type = ev->types.any};
        if (count && method->parameters.items[count - 1].is_splat)
            PUSH(ev->arena, method->keywords, parameter);
        else
            PUSH(ev->arena, method->parameters, parameter);
    }
    if (!shadows.names.count)
        return;
    Node *locals = node_new(ev->arena, NODE_LOCAL, method->body->span, shadows.names.count);
    Node *body = node_new(ev->arena, NODE_BLOCK, method->body->span, 2);
    locals->args = shadows.names.items;
    body->args[0] = locals;
    body->args[1] = method->body;
    method->body = body;
}

static bool is_computed(const Node *node) {
    if (node->kind == NODE_DOLLAR)
        return node->args[0]->kind != NODE_NAME || strcmp(node->args[0]->name, "ndims") != 0;
    for (int i = 0; i < node->count; i++)
        if (is_computed(node->args[i]))
            return true;
    return false;
}

bool is_computed_kernel(Node *node) {
    return defines_kernel(node) && is_computed(node);
}

static void hoist_kernel(Evaluator *ev, Node *node, Name home) {
    const Node *definition = unwrapped(node);
    if (is_kernel_defined(ev, definition))
        return;
    if (is_computed_kernel(node)) {
        warn_after_sifting(
            ev, node, "this kernel is not exported, as `eval` would fill in its `$`; write it out");
        return;
    }
    int known = ev->kernels.count;
    ev->insists = true;
    execute(ev, node);
    ev->insists = false;
    for (int i = known; i < ev->kernels.count; i++) {
        Method *method = ev->kernels.items[i];
        method->home = home;
        if (ev->place.scope->parent)
            detach_from_host(ev, method, definition);
    }
}

static void hoist(Evaluator *ev, Node *node, Name home);

static void hoist_within(Evaluator *ev, Node *node, Name home) {
    Scope *outer = ev->place.scope;
    if (node->kind != NODE_BLOCK && node->kind != NODE_DOC) {
        enter_scope(ev);
        each_local(ev, node, false, declare_of_host, NULL);
    }
    const Node *name = defines_function(node) ? node : NULL;
    while (name && name->count)
        name = name->args[0];
    for (int i = 0; i < node->count; i++)
        hoist(ev, node->args[i], name && name->kind == NODE_NAME ? name->name : home);
    ev->place.scope = outer;
}

static void hoist(Evaluator *ev, Node *node, Name home) {
    const Node *inner = unwrapped(node);
    Nodes arms = {0};
    if (defines_kernel(node)) {
        hoist_kernel(ev, node, home);
    } else if (!holds_kernel(node)) {
        bool names_function = inner->kind == NODE_ASSIGN && inner->args[1]->kind == NODE_ARROW;
        if (ev->place.scope->parent &&
            (defines_function(inner) || inner->kind == NODE_MACRO || names_function))
            try_quietly(ev, execute_task(node), NULL);
    } else if (find_live_arms(ev, node, &arms)) {
        for (int i = 0; i < arms.count; i++)
            hoist(ev, arms.items[i], home);
    } else if (node->kind != NODE_MODULE && !sift_initialization(ev, node)) {
        hoist_within(ev, node, home);
    }
}

void hoist_kernels(Evaluator *ev, Node *statement) {
    hoist(ev, statement, ev->place.scope->module->name);
}
