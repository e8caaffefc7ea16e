#include "eval/dispatch.h"

#include "eval/definitions.h"
#include "eval/expressions.h"
#include "eval/inference.h"
#include "eval/scopes.h"
#include "eval/values.h"

#include <string.h>

Node *type_variable_name(Evaluator *ev, Node *node) {
    Node *name = node->kind == NODE_SUBTYPE && node->count == 2 ? node->args[0] : node;
    if (name->kind != NODE_NAME)
        fail_at(ev, node, "a type variable is `T` or `T <: Bound`, not `%s`", quote(ev, node));
    return name;
}

Value *declare_type_variable(Evaluator *ev, Node *node) {
    Node *name = type_variable_name(ev, node);
    Value *bound = name == node ? ev->types.any : eval_type(ev, node->args[1]);
    Value *variable = make_type_variable(ev, name->name, bound);
    bind_local(ev, name, variable);
    return variable;
}

static bool is_vararg_annotation(const Node *node) {
    if (node && node->kind == NODE_CURLY)
        node = node->args[0];
    return node && node->kind == NODE_NAME && !strcmp(node->name, "Vararg");
}

static Parameter read_parameter(Evaluator *ev, Node *node) {
    Parameter parameter = {.type = ev->types.any};
    Node *written = node;
    if (node->kind == NODE_KW || node->kind == NODE_ASSIGN) {
        parameter.fallback = node->args[1];
        node = node->args[0];
    }
    if (node->kind == NODE_SPLAT) {
        parameter.is_splat = true;
        node = node->args[0];
    }
    if (node->kind == NODE_TYPED) {
        parameter.annotation = node->args[node->count - 1];
        parameter.is_splat |= is_vararg_annotation(parameter.annotation);
        node = node->count == 2 ? node->args[0] : NULL;
    }
    if (node && node->kind != NODE_NAME && node->kind != NODE_TUPLE)
        fail_at(ev, written, "`%s` cannot be a parameter", quote(ev, written));
    parameter.target = node;
    return parameter;
}

static void refuse_twin(Evaluator *ev, const Node *name, void *seen) {
    if (map_get(seen, key_of(ev, name)) && name->name[strspn(name->name, "_")])
        fail_at(ev, name, "the parameter `%s` appears twice", name->name);
    map_put(ev->arena, seen, key_of(ev, name), (void *)name);
}

static void check_parameters(Evaluator *ev, const Method *method) {
    Map seen = {0};
    for (int i = 0; i < method->parameters.count; i++) {
        const Parameter *parameter = &method->parameters.items[i];
        if (parameter->target)
            each_target(ev, parameter->target, refuse_twin, &seen);
        if (i && parameter[-1].is_splat)
            fail(ev, "only the last parameter of `%s` can gather the rest with `...`",
                 method->name);
        if (i && parameter[-1].fallback && !parameter->fallback && !parameter->is_splat)
            fail(ev, "the parameters of `%s` that have defaults must come last", method->name);
    }
    for (int i = 0; i < method->keywords.count; i++) {
        const Node *name = method->keywords.items[i].target;
        if (!name || name->kind != NODE_NAME)
            fail(ev, "each keyword parameter of `%s` needs a name", method->name);
        refuse_twin(ev, name, &seen);
    }
}

void read_parameters(Evaluator *ev, Method *method) {
    Node *call = method->call;
    if (method->takes_callee) {
        Node *callee = call->args[0];
        Parameter parameter =
            callee->kind == NODE_TYPED ? read_parameter(ev, callee) : (Parameter){0};
        PUSH(ev->arena, method->parameters, parameter);
    }
    for (int i = call->kind == NODE_CALL; i < call->count; i++) {
        Node *node = call->args[i];
        for (int k = 0; node->kind == NODE_PARAMETERS && k < node->count; k++)
            PUSH(ev->arena, method->keywords, read_parameter(ev, node->args[k]));
        if (node->kind != NODE_PARAMETERS)
            PUSH(ev->arena, method->parameters, read_parameter(ev, node));
    }
    if (is_users(call))
        check_parameters(ev, method);
}

static Value *evaluate_signature(Evaluator *ev, void *data) {
    Method *method = data;
    ev->place.scope = scope_new(ev, method->scope);
    ev->place.lexical = (Lexical){0};
    ev->place.at_compile_time = true;
    method->variables.count = 0;
    for (int i = 0; i < method->variable_nodes.count; i++)
        PUSH(ev->arena, method->variables,
             declare_type_variable(ev, method->variable_nodes.items[i]));
    for (int i = 0; i < method->parameters.count; i++) {
        Parameter *parameter = &method->parameters.items[i];
        if (i == 0 && method->takes_callee && !parameter->annotation)
            parameter->type = type_of(ev, eval_type(ev, method->call->args[0]));
        else
            parameter->type =
                parameter->annotation ? eval_type(ev, parameter->annotation) : ev->types.any;
        if (parameter->is_splat && !is_vararg(ev, parameter->type))
            parameter->type = make_type(ev, ev->types.vararg->family, &parameter->type, 1);
    }
    for (int i = 0; i < method->keywords.count; i++)
        if (method->keywords.items[i].annotation)
            method->keywords.items[i].type = eval_type(ev, method->keywords.items[i].annotation);
    return NULL;
}

void prepare_signature(Evaluator *ev, Method *method) {
    if (method->state == SIGNATURE_READY)
        return;
    method->state = SIGNATURE_BROKEN; /* also while it is evaluated, in case that needs it */
    Outcome outcome = attempt(ev, (Task){evaluate_signature, method}, NULL);
    if (outcome != COMPLETED)
        unwind(ev, outcome);
    method->state = SIGNATURE_READY;
}

static Value *prepare_task(Evaluator *ev, void *method) {
    prepare_signature(ev, method);
    return NULL;
}

bool is_ready(Evaluator *ev, Method *method) {
    if (method->state == SIGNATURE_PENDING) {
        Checkpoint start = checkpoint(ev);
        Outcome outcome = attempt(ev, (Task){prepare_task, method}, NULL);
        if (outcome == FAILED && !method->span.source->is_stdlib)
            go_back(ev, &start);
        else if (outcome != COMPLETED)
            unwind(ev, outcome);
    }
    return method->state == SIGNATURE_READY;
}

static bool takes_count(const Method *method, int count) {
    int total = method->parameters.count;
    const Parameter *parameters = method->parameters.items;
    if (count < total)
        return parameters[count].fallback || parameters[count].is_splat;
    return count == total || (total && parameters[total - 1].is_splat);
}

/* The parameters' types, less those that a call with `count` arguments leaves to their defaults. */
static int signature_for(const Method *method, int count, Value **types) {
    int length = 0;
    for (; length < method->parameters.count; length++) {
        const Parameter *parameter = &method->parameters.items[length];
        if (length >= count && !parameter->is_splat)
            break;
        types[length] = parameter->type;
    }
    return length;
}

static bool covers(Evaluator *ev, const Method *method, Value *const *types, int count,
                   Solution *solution) {
    Value *few[8];
    Value **patterns = method->parameters.count <= COUNT_OF(few)
                           ? few
                           : NEW_ARRAY(ev->arena, Value *, method->parameters.count);
    return matches_all(ev, types, count, patterns, signature_for(method, count, patterns),
                       solution);
}

static bool is_as_specific_for(Evaluator *ev, const Method *a, const Method *b, int count) {
    Value **types = NEW_ARRAY(ev->arena, Value *, a->parameters.count);
    int length = signature_for(a, count, types);
    return covers(ev, b, types, length, &(Solution){0});
}

bool is_as_specific(Evaluator *ev, const Method *a, const Method *b) {
    return is_as_specific_for(ev, a, b, a->parameters.count);
}

static Value *type_at(const Evaluator *ev, const Method *method, int position) {
    int last = method->parameters.count - 1;
    Value *type = method->parameters.items[position < last ? position : last].type;
    return !is_vararg(ev, type) ? type : type->count ? type->items[0] : ev->types.any;
}

/* Positive if `a` is to be preferred, negative if `b` is, and 0 if neither. */
static int compare_methods(Evaluator *ev, const Method *a, const Method *b, int count) {
    bool a_within_b = is_as_specific_for(ev, a, b, count),
         b_within_a = is_as_specific_for(ev, b, a, count);
    if (a_within_b || b_within_a)
        return a_within_b ? 1 : -1; /* of twins, the later one replaces the other */
    bool narrower = false, wider = false;
    for (int i = 0; i < count; i++) {
        bool within = is_subtype(ev, type_at(ev, a, i), type_at(ev, b, i));
        bool beyond = is_subtype(ev, type_at(ev, b, i), type_at(ev, a, i));
        narrower |= within && !beyond;
        wider |= beyond && !within;
    }
    return narrower - wider;
}

static const char *list_types(Evaluator *ev, Value *const *types, int count) {
    Text text = {.arena = ev->arena};
    for (int i = 0; i < count; i++)
        text_printf(&text, "%s%s", i ? ", " : "", spell(ev, types[i]));
    return text_string(&text);
}

/* Names the first argument that cannot suit its parameter, if there is one. */
static const char *first_misfit(Evaluator *ev, const Method *method, const Args *args) {
    for (int i = 0; i < args->nodes.count && i < method->parameters.count; i++) {
        const Parameter *parameter = &method->parameters.items[i];
        if (parameter->is_splat || args->nodes.count != args->values.count)
            break;
        Value *type = type_of(ev, args->values.items[i]);
        if (parameter->annotation && parameter->target &&
            !matches_all(ev, &type, 1, &parameter->type, 1, &(Solution){0}))
            return format_text(ev->arena, ": `%s` is %s, which does not suit `%s::%s`",
                               quote(ev, args->nodes.items[i]), describe(ev, args->values.items[i]),
                               quote(ev, parameter->target), quote(ev, parameter->annotation));
    }
    return "";
}

static _Noreturn void fail_no_method(Evaluator *ev, Value *callee, Function *function,
                                     const Args *args, Value **types) {
    int skip = callee->kind != VALUE_FUNCTION, count = args->values.count;
    infer_from_failed_call(ev, callee, args);
    if (skip && !is_type(callee))
        fail(ev, "`%s` calls %s, which is no function", span_quote(ev->arena, ev->place.where),
             describe(ev, callee));
    const Method *only = !skip && function->methods.count == 1 ? function->methods.items[0] : NULL;
    for (int i = 0; i < function->methods.count && !skip; i++)
        if (takes_count(function->methods.items[i], count))
            prepare_signature(ev, function->methods.items[i]);
    const char *name = spell(ev, callee);
    ev->place.in_stdlib |= !only || only->span.source->is_stdlib;
    const char *context = ev->place.in_stdlib ? format_text(ev->arena, ", in `%s`",
                                                            span_quote(ev->arena, ev->place.where))
                                              : first_misfit(ev, only, args);
    if (only && !takes_count(only, count))
        report_error(ev->workspace, ev->place.where, "`%s` takes %d argument%s, but is given %d",
                     name, only->parameters.count, only->parameters.count == 1 ? "" : "s", count);
    else
        report_error(ev->workspace, ev->place.where, "`%s` has no method for (%s)%s", name,
                     list_types(ev, types + skip, count - skip), context);
    for (int i = 0; i < function->methods.count && !skip; i++)
        if (!function->methods.items[i]->span.source->is_stdlib)
            report_note(ev->workspace, function->methods.items[i]->call->span,
                        "`%s` is defined here", name);
    finish_failure(ev);
}

static void refuse_ambiguity(Evaluator *ev, const Method *best, const Method *rival, Value **types,
                             int count) {
    if (best->span.source->is_stdlib || rival->span.source->is_stdlib || !best->body ||
        !rival->body)
        return;
    report_error(ev->workspace, ev->place.where, "two methods of `%s` fit (%s) equally well",
                 best->name, list_types(ev, types, count));
    report_note(ev->workspace, best->span, "one is here");
    report_note(ev->workspace, rival->span, "the other is here");
    finish_failure(ev);
}

static Choice search_methods(Evaluator *ev, Value *callee, Function *function, const Args *args) {
    int count = args->values.count;
    Value **types = NEW_ARRAY(ev->arena, Value *, count);
    for (int i = 0; i < count; i++)
        types[i] = type_of(ev, args->values.items[i]);
    Choice best = {0};
    const Method *rival = NULL;
    Solution solution = {0};
    for (int i = 0; i < function->methods.count; i++) {
        Method *method = function->methods.items[i];
        solution.count = 0;
        if (!takes_count(method, count) || !is_ready(ev, method) ||
            !covers(ev, method, types, count, &solution))
            continue;
        int order = best.method ? compare_methods(ev, method, best.method, count) : 1;
        if (order == 0)
            rival = method;
        if (order > 0) {
            best = (Choice){method, solution};
            solution = (Solution){0};
        }
    }
    if (!best.method)
        fail_no_method(ev, callee, function, args, types);
    if (rival && compare_methods(ev, best.method, rival, count) <= 0)
        refuse_ambiguity(ev, best.method, rival, types, count);
    return best;
}

/* A choice that holds until the function gets another method. */
typedef struct Decision {
    const Function *function;
    int method_count;
    Values arguments;
    Choice choice;
} Decision;

static bool decides(const void *item, const void *key) {
    const Decision *a = item, *b = key;
    bool is_same = a->function == b->function && a->method_count == b->method_count &&
                   a->arguments.count == b->arguments.count;
    for (int i = 0; is_same && i < a->arguments.count; i++)
        is_same = a->arguments.items[i]->type == b->arguments.items[i]->type;
    return is_same;
}

Choice choose_method(Evaluator *ev, Value *callee, const Args *args) {
    Function *function = callee->kind == VALUE_FUNCTION ? callee->function : ev->invoke;
    if (function->methods.count < 2)
        return search_methods(ev, callee, function, args);
    Decision wanted = {function, function->methods.count, .arguments = args->values};
    uint64_t hash = hash_mix((uintptr_t)function, (uint64_t)wanted.method_count);
    for (int i = 0; i < args->values.count; i++)
        hash = hash_mix(hash, (uintptr_t)type_of(ev, args->values.items[i]));
    const Decision *known = table_find(&ev->decisions, hash, decides, &wanted);
    if (known)
        return known->choice;
    wanted.choice = search_methods(ev, callee, function, args);
    wanted.arguments.items =
        arena_copy(ev->arena, args->values.items, (size_t)args->values.count * sizeof(Value *));
    table_add(ev->arena, &ev->decisions, hash, arena_copy(ev->arena, &wanted, sizeof wanted));
    return wanted.choice;
}
