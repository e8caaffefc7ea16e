#include "eval/macros.h"

#include "eval/calls.h"
#include "eval/definitions.h"
#include "eval/expressions.h"
#include "eval/scopes.h"
#include "eval/trees.h"
#include "eval/values.h"

static Node *apply_hygiene(Evaluator *ev, Node *node, const Expansion *expansion) {
    if (node->kind == NODE_ESCAPE)
        return node->args[0];
    bool is_fresh_name = node->kind == NODE_NAME && !node->expansion;
    if ((!node->count && !is_fresh_name) || node->kind == NODE_QUOTED)
        return node;
    Node *copy = copy_node(ev, node);
    if (is_fresh_name)
        copy->expansion = expansion;
    for (int i = 0; i < node->count; i++)
        copy->args[i] = apply_hygiene(ev, node->args[i], expansion);
    return copy;
}

static Value *macro_of(Evaluator *ev, Node *call) {
    Value *macro = eval_value(ev, call->args[0]);
    if (macro->kind != VALUE_FUNCTION || *macro->function->name != '@')
        fail_at(ev, call, "`%s` is no macro", quote(ev, call->args[0]));
    return macro;
}

Form *form_of(Evaluator *ev, Node *node) {
    return node->kind == NODE_MACROCALL ? macro_of(ev, node)->function->form : NULL;
}

typedef struct Expanded {
    const Value *macro; /* which a kernel that is defined for several ranks may have one of each */
    Node *node;
} Expanded;

/* As in Julia, each call is expanded once, however often the code around it is evaluated. */
static Node *expand(Evaluator *ev, Node *call, Value *macro) {
    const Expanded *known = map_get(&ev->expansions, call);
    if (known && known->macro == macro)
        return known->node;
    Place outer = ev->place;
    ev->place.at_compile_time = true;
    ev->place.retries = 0;
    Args args = {0};
    for (int i = 1; i < call->count; i++)
        PUSH(ev->arena, args.values, value_of_node(ev, call->args[i]));
    Choice choice = choose_method(ev, macro, &args);
    Expansion *expansion = NEW(ev->arena, Expansion);
    expansion->home = choice.method->scope->module;
    Node *expanded =
        apply_hygiene(ev, node_of_value(ev, run_method(ev, &choice, &args, NULL)), expansion);
    ev->place = outer;
    map_put(ev->arena, &ev->expansions, call,
            arena_copy(ev->arena, &(Expanded){macro, expanded}, sizeof(Expanded)));
    return expanded;
}

static int nesting_of(const Evaluator *ev, Name macro) {
    int count = 0;
    for (const Trace *link = ev->place.trace; link; link = link->outer)
        count += link->callee == macro;
    return count;
}

Node *expand_outermost(Evaluator *ev, Node *node) {
    while (node->kind == NODE_MACROCALL) {
        blame(ev, node);
        Value *macro = macro_of(ev, node);
        if (macro->function->form)
            break;
        if (nesting_of(ev, macro->function->name) >= MOST_NESTED_MACROS)
            give_up(ev, "`%s` nests in itself more than %d deep: does its expansion ever end?",
                    macro->function->name, MOST_NESTED_MACROS);
        node = expand(ev, node, macro);
        if (macro->function->is_extended)
            push_trace(ev, "expansion of", macro->function->name);
    }
    return node;
}

Value *eval_macro_call(Evaluator *ev, Node *call, bool is_wanted) {
    Place outer = ev->place;
    Node *node = expand_outermost(ev, call);
    Value *value = ev->nothing;
    if (node->kind == NODE_MACROCALL)
        value = form_of(ev, node)(ev, node);
    else if (is_wanted)
        value = eval(ev, node);
    else
        execute(ev, node);
    ev->place = outer;
    return value;
}

Value *form_generated(Evaluator *ev, Node *call) {
    Node *definition = call->count == 2 ? expand_outermost(ev, call->args[1]) : call;
    if (!defines_function(definition))
        fail(ev, "`@generated` needs the definition of a function");
    Value *owner = define_function(ev, definition, NULL);
    const Function *function = owner->kind == VALUE_FUNCTION ? owner->function : ev->invoke;
    function->methods.items[function->methods.count - 1]->is_generated = true;
    return owner;
}

static void bind_type(Evaluator *ev, const Parameter *parameter) {
    if (!parameter->target || parameter->target->kind != NODE_NAME ||
        !find_assignable(ev, parameter->target))
        return;
    Value *type = type_of(ev, read_name(ev, parameter->target));
    bind_local(ev, parameter->target,
               parameter->is_splat ? make_tuple(ev, type->items, type->count) : type);
}

Node *generate_body(Evaluator *ev, const Method *method) {
    Place outer = ev->place;
    enter_scope(ev);
    for (int i = 0; i < method->parameters.count; i++)
        bind_type(ev, &method->parameters.items[i]);
    for (int i = 0; i < method->keywords.count; i++)
        bind_type(ev, &method->keywords.items[i]);
    Node *generator = node_new(ev->arena, NODE_ARROW, method->span, 2);
    generator->args[0] = node_new(ev->arena, NODE_TUPLE, method->span, 0);
    generator->args[1] = method->body;
    ev->place.at_compile_time = true;
    ev->place.retries = 0;
    Node *code = node_of_value(ev, call(ev, define_function(ev, generator, NULL), &(Args){0}));
    ev->place = outer;
    return code;
}
