#include "eval/sift.h"

#include "eval/definitions.h"
#include "eval/dispatch.h"
#include "eval/expressions.h"
#include "eval/hoist.h"
#include "eval/scopes.h"
#include "eval/trees.h"
#include "eval/values.h"

#include <string.h>

typedef struct Warning {
    Span span;
    const char *text;
} Warning;

typedef struct Global {
    const Module *module;
    Name name;
} Global;

typedef struct Sifter {
    LIST(Warning) warnings;
    LIST(Global) changing; /* that a function or loop declares `global` */
} Sifter;

void warn_after_sifting(Evaluator *ev, const Node *node, const char *text) {
    PUSH(ev->arena, ev->sifter->warnings, ((Warning){node->span, text}));
}

void begin_sifting(Evaluator *ev) {
    ev->sifter = NEW(ev->arena, Sifter);
    ev->is_passing_over = true;
}

void end_sifting(Evaluator *ev) {
    const Sifter *sifter = ev->sifter;
    for (int i = 0; i < sifter->warnings.count; i++)
        report_warning(ev->workspace, sifter->warnings.items[i].span, "%s",
                       sifter->warnings.items[i].text);
    for (int i = 0; i < sifter->changing.count; i++) {
        const Global *global = &sifter->changing.items[i];
        Binding *binding = scope_find(global->module->scope, global->name);
        if (binding && !binding->is_const)
            binding->value = make_refused(ev, "is a global that the program changes, so a kernel "
                                              "must take it as an argument");
    }
    ev->is_passing_over = false;
}

const char *try_quietly(Evaluator *ev, Task task, Value **result) {
    Checkpoint start = checkpoint(ev);
    Outcome outcome = attempt(ev, task, result);
    if (ev->insists)
        unwind(ev, ABORTED);
    if (outcome == COMPLETED && ev->failures == start.failures) {
        ev->workspace->diagnostics.count = start.diagnostics;
        return NULL;
    }
    const char *reason = first_error_since(ev, &start);
    go_back(ev, &start);
    return reason;
}

static Value *known_value(Evaluator *ev, Node *node) {
    Value *value = NULL;
    bool is_known = !try_quietly(ev, eval_task(node), &value) && value->type && is_static(value);
    return is_known || (value && is_type(value)) ? value : NULL;
}

bool calls_macro(const Node *node, const char *name) {
    if (node->kind != NODE_MACROCALL)
        return false;
    const Node *macro = node->args[0];
    while (macro->count)
        macro = macro->args[macro->count - 1];
    return macro->kind == NODE_NAME && !strcmp(macro->name, name);
}

Node *unwrapped(Node *node) {
    while ((node->kind == NODE_MACROCALL || node->kind == NODE_DOC) && node->count > 1)
        node = node->args[node->count - 1];
    return node;
}

bool find_live_arms(Evaluator *ev, Node *node, Nodes *arms) {
    if (calls_macro(node, "@static") && node->count == 2)
        node = node->args[1];
    if (node->kind != NODE_IF && node->kind != NODE_AND && node->kind != NODE_OR)
        return false;
    const Value *condition = known_value(ev, node->args[0]);
    bool is_known = condition && is_number(ev, condition, IR_LOGICAL);
    bool takes_first = is_known && (bool)condition->ir->integer == (node->kind != NODE_OR);
    if (takes_first || !is_known)
        PUSH(ev->arena, *arms, node->args[1]);
    if (!is_known && node->count < 3)
        PUSH(ev->arena, *arms, node_new(ev->arena, NODE_BLOCK, node->span, 0));
    if (!takes_first && node->count > 2 && !find_live_arms(ev, node->args[2], arms))
        PUSH(ev->arena, *arms, node->args[2]);
    return true;
}

bool is_initialization(const Node *node) {
    return calls_macro(node, "@init_parallel_stencil") ||
           calls_macro(node, "@init_parallel_kernel");
}

static Node *setting_of(const Node *call, int position, const char *keyword) {
    for (int i = 1; i < call->count; i++) {
        Node *node = call->args[i];
        bool is_keyword = node->kind == NODE_ASSIGN || node->kind == NODE_KW;
        if (is_keyword ? node->args[0]->kind == NODE_NAME && !strcmp(node->args[0]->name, keyword)
                       : i == position) {
            node = is_keyword ? node->args[1] : node;
            return node->kind == NODE_DOLLAR ? node->args[0] : node;
        }
    }
    return NULL;
}

/* The back end and the options make no difference to a kernel's meaning, so they are left out. */
bool sift_initialization(Evaluator *ev, Node *node) {
    if (!is_initialization(node))
        return false;
    Node *type_node = setting_of(node, 2, "numbertype"), *rank_node = setting_of(node, 3, "ndims");
    Value *type = type_node ? known_value(ev, type_node) : ev->nothing;
    Value *rank = rank_node ? known_value(ev, rank_node) : NULL;
    if (type_node && !type) {
        type = ev->number_type ? ev->number_type : ev->types.scalars[IR_F64];
        warn_after_sifting(
            ev, type_node,
            format_text(ev->arena, "`%s` is not known at compile time, so the number type is %s",
                        quote(ev, type_node), spell(ev, type)));
    }
    Node *call = node_new(ev->arena, NODE_MACROCALL, node->span, 4);
    call->args[0] = name_node(ev, "@init_parallel_stencil");
    call->args[1] = name_node(ev, "Threads");
    call->args[2] = node_of_value(ev, type);
    call->args[3] = node_of_value(ev, rank ? rank : ev->nothing);
    Scope *scope = ev->place.scope;
    ev->place.scope = scope->module->scope;
    const char *reason = try_quietly(ev, execute_task(call), NULL);
    ev->place.scope = scope;
    if (reason)
        warn_after_sifting(ev, node, format_text(ev->arena, "this is passed over: %s", reason));
    return true;
}

static void spoil_name(Evaluator *ev, const Node *name, void *reason) {
    Binding *binding = find_assignable(ev, name);
    (binding ? binding : declare(ev, name))->value = make_refused(ev, reason);
}

static void spoil_unless_constant(Evaluator *ev, const Node *name, void *reason) {
    const Binding *binding = find_assignable(ev, name);
    if (!binding || !binding->is_const)
        spoil_name(ev, name, reason);
}

static const Node *defined_name(const Node *node) {
    node = node->args[node->kind == NODE_STRUCT];
    while (node->count && node->kind != NODE_DOT)
        node = node->args[0];
    return node;
}

/* Makes what a statement assigns an error to use, and if `definitions` also what it defines. */
static void spoil(Evaluator *ev, Node *node, const char *reason, bool definitions) {
    node = unwrapped(node);
    if (defines_function(node) || node->kind == NODE_STRUCT || node->kind == NODE_ABSTRACT ||
        (node->kind == NODE_ASSIGN && node->args[0]->kind == NODE_CURLY)) {
        if (definitions)
            each_target(ev, defined_name(node), spoil_unless_constant, (void *)reason);
        return;
    }
    if (node->kind == NODE_CONST && node->args[0]->kind == NODE_ASSIGN)
        each_target(ev, node->args[0]->args[0], spoil_name, (void *)reason);
    if (node->kind == NODE_ASSIGN || (node->kind == NODE_UPDATE && *node->name != '.'))
        each_target(ev, node->args[0], spoil_unless_constant, (void *)reason);
    bool shares_scope = node->kind == NODE_BLOCK || node->kind == NODE_IF ||
                        node->kind == NODE_AND || node->kind == NODE_OR ||
                        node->kind == NODE_CONST || node->kind == NODE_GLOBAL ||
                        node->kind == NODE_ASSIGN;
    for (int i = 0; shares_scope && i < node->count; i++)
        spoil(ev, node->args[i], reason, definitions);
}

/* A method that is merely left out would leave its calls to another. This one fails as its
 * definition did. */
static void define_failing_method(Evaluator *ev, Node *statement) {
    Node *definition = unwrapped(statement);
    if (definition == statement || !defines_function(definition))
        return;
    definition = copy_node(ev, definition);
    definition->args[1] = statement;
    try_quietly(ev, execute_task(definition), NULL);
}

static void note_global(Evaluator *ev, const Node *name, void *unused) {
    (void)unused;
    PUSH(ev->arena, ev->sifter->changing, ((Global){ev->place.scope->module, name->name}));
}

static void note_globals_within(Evaluator *ev, const Node *node) {
    for (int i = 0; node->kind != NODE_MODULE && i < node->count; i++) {
        const Node *inner = node->args[i];
        for (int k = 0; inner->kind == NODE_GLOBAL && k < inner->count; k++) {
            const Node *item = inner->args[k];
            bool assigns = item->kind == NODE_ASSIGN || item->kind == NODE_UPDATE;
            each_target(ev, assigns ? item->args[0] : item, note_global, NULL);
        }
        note_globals_within(ev, inner);
    }
}

static bool holds_definition(Node *node) {
    node = unwrapped(node);
    bool holds = defines_function(node) || node->kind == NODE_MACRO ||
                 (node->kind == NODE_CALL && node->args[0]->kind == NODE_NAME &&
                  !strcmp(node->args[0]->name, "include"));
    for (int i = 0; !holds && node->kind == NODE_BLOCK && i < node->count; i++)
        holds = holds_definition(node->args[i]);
    return holds;
}

static void sift_arms(Evaluator *ev, const Node *node, const Nodes *arms) {
    int defining = 0;
    for (int i = 0; i < arms->count; i++) {
        sift_statement(ev, arms->items[i]);
        defining += holds_definition(arms->items[i]);
    }
    for (int i = 0; arms->count > 1 && i < arms->count; i++)
        spoil(ev, arms->items[i], "depends on a condition that is not known at compile time",
              false);
    if (defining > 1)
        warn_after_sifting(
            ev, node,
            "this condition is not known at compile time, so all branches are taken, "
            "and later definitions replace earlier ones");
}

static bool is_include(const Node *node) {
    return node->kind == NODE_CALL && holds_definition((Node *)node);
}

void sift_statement(Evaluator *ev, Node *node) {
    Nodes arms = {0};
    if (calls_macro(node, "@eval") && node->count == 2)
        node = node->args[1];
    for (int i = 0; node->kind == NODE_BLOCK && i < node->count; i++)
        sift_statement(ev, node->args[i]);
    if (node->kind == NODE_BLOCK || sift_initialization(ev, node))
        return;
    if (find_live_arms(ev, node, &arms)) {
        sift_arms(ev, node, &arms);
        return;
    }
    const char *reason =
        is_computed_kernel(node) ? NULL : try_quietly(ev, execute_task(node), NULL);
    if (reason && is_include(node))
        warn_after_sifting(ev, node, format_text(ev->arena, "this is passed over: %s", reason));
    if (reason && !holds_kernel(node))
        define_failing_method(ev, node);
    if (reason)
        spoil(ev, node, format_text(ev->arena, "has no value at compile time: %s", reason), true);
    note_globals_within(ev, node);
    hoist_kernels(ev, node);
}

static bool is_unknown(Evaluator *ev, const Method *method, const Node *name) {
    for (int i = 0; i < method->variable_nodes.count; i++)
        if (mentions(ev, method->variable_nodes.items[i], name->name) &&
            type_variable_name(ev, method->variable_nodes.items[i])->name == name->name)
            return false;
    const Binding *binding = find_binding(ev, name);
    return !binding || !binding->value || binding->value->kind == VALUE_REFUSED;
}

static Node *any_type(Evaluator *ev, bool is_parameter) {
    Node *any = node_of_value(ev, ev->types.any);
    Node *below = node_new(ev->arena, NODE_SUBTYPE, any->span, 1);
    below->args[0] = any;
    return is_parameter ? below : any;
}

static Node *with_known_types(Evaluator *ev, Method *method, Node *node, bool is_parameter) {
    const Node *head = node;
    while (head->kind == NODE_CURLY || head->kind == NODE_DOT || head->kind == NODE_CALL)
        head = head->args[head->kind == NODE_CALL ? head->count - 1 : 0];
    if (head->kind == NODE_NAME && is_unknown(ev, method, head)) {
        PUSH(ev->arena, method->unknown_types, node);
        return any_type(ev, is_parameter);
    }
    if (node->kind != NODE_CURLY && node->kind != NODE_SUBTYPE)
        return node;
    Node *copy = copy_node(ev, node);
    for (int i = node->count > 1; i < node->count; i++)
        copy->args[i] = with_known_types(ev, method, node->args[i], node->kind == NODE_CURLY);
    return copy;
}

static void forget_in_signature(Evaluator *ev, Method *method) {
    if (is_ready(ev, method))
        return;
    Scope *scope = ev->place.scope;
    ev->place.scope = method->scope;
    for (int i = 0; i < method->parameters.count; i++) {
        Node **annotation = &method->parameters.items[i].annotation;
        *annotation = *annotation ? with_known_types(ev, method, *annotation, false) : NULL;
    }
    for (int i = 0; i < method->variable_nodes.count; i++)
        method->variable_nodes.items[i] =
            with_known_types(ev, method, method->variable_nodes.items[i], false);
    ev->place.scope = scope;
    method->state = SIGNATURE_PENDING;
}

static bool has_optional(const Method *method) {
    int count = method->parameters.count;
    const Parameter *last = count ? &method->parameters.items[count - 1] : NULL;
    return last && (last->is_splat || last->fallback);
}

/* Without their types, two methods with as many parameters could not be told apart. */
static bool has_rival(const Method *method) {
    for (int i = 0; i < method->function->methods.count; i++) {
        const Method *other = method->function->methods.items[i];
        int count = other->parameters.count;
        if (other != method && !other->kernel &&
            (count == method->parameters.count || has_optional(other) || has_optional(method)))
            return true;
    }
    return false;
}

typedef void MethodVisitor(Evaluator *ev, Method *method);

static void each_kernel_and_helper(Evaluator *ev, MethodVisitor *visit) {
    Map done = {0};
    for (int i = 0; i < ev->kernels.count; i++)
        visit(ev, ev->kernels.items[i]);
    for (int i = 0; i < ev->definitions.count; i++) {
        Function *function = ev->definitions.items[i]->function;
        for (int k = 0; !map_get(&done, function) && k < function->methods.count; k++) {
            Method *method = function->methods.items[k];
            if (!method->kernel && !function->builtin && !has_rival(method) &&
                !is_librarys(function))
                visit(ev, method);
        }
        map_put(ev->arena, &done, function, function);
    }
}

void forget_unknown_types(Evaluator *ev) {
    each_kernel_and_helper(ev, forget_in_signature);
}

static void warn_if_used(Evaluator *ev, Method *method) {
    for (int i = 0; (method->kernel || method->is_helper) && i < method->unknown_types.count; i++) {
        const Node *node = method->unknown_types.items[i];
        report_warning(ev->workspace, node->span,
                       "the type `%s` is not known here, so it is inferred from use",
                       quote(ev, node));
    }
}

void warn_of_unknown_types(Evaluator *ev) {
    each_kernel_and_helper(ev, warn_if_used);
}
