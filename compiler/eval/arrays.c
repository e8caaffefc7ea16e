#include "eval/arrays.h"

#include "eval/calls.h"
#include "eval/definitions.h"
#include "eval/expressions.h"
#include "eval/inference.h"
#include "eval/scopes.h"
#include "eval/stencils.h"
#include "eval/types.h"
#include "eval/values.h"

#include <string.h>

Values eval_subscripts(Evaluator *ev, Node *node, Value *collection) {
    const Subscript *outer = ev->place.subscript;
    Values subscripts = {0};
    for (int i = 1; i < node->count; i++) {
        ev->place.subscript = &(Subscript){collection, node->count > 2 ? subscripts.count + 1 : 0};
        eval_items(ev, &node->args[i], 1, &subscripts);
        ev->place.subscript = outer;
    }
    return subscripts;
}

Value *subscript_limit(Evaluator *ev, bool is_end) {
    const Subscript *subscript = ev->place.subscript;
    Value *limit = base_value(ev, is_end ? "lastindex" : "firstindex");
    if (subscript->position)
        infer_size(ev, subscript->collection, subscript->position);
    else
        infer_length(ev, subscript->collection);
    return subscript->position
               ? CALL(ev, limit, subscript->collection, make_int(ev, subscript->position))
               : CALL(ev, limit, subscript->collection);
}

/* The launch is at fault if it passes a variable with the parameter's name in another place. */
static void refuse_misplaced_argument(Evaluator *ev, const Node *subject, Value *value) {
    const Activation *activation = ev->place.activation;
    const Method *method = ev->place.frame ? ev->place.frame->method : NULL;
    if (!method || !method->kernel || subject->kind != NODE_NAME)
        return;
    int wanted = -1, given = -1;
    for (int i = 0; i < method->parameters.count && i < activation->written.count; i++) {
        const Node *target = method->parameters.items[i].target,
                   *node = activation->written.items[i];
        wanted = target && target->kind == NODE_NAME && target->name == subject->name ? i : wanted;
        given = node->kind == NODE_NAME && node->name == subject->name ? i : given;
    }
    if (wanted < 0 || given < 0 || wanted == given)
        return;
    const Node *intruder = activation->written.items[wanted];
    report_error(
        ev->workspace, activation->launch,
        "`%s` takes the array `%s` as argument %d, not %d, and is given `%s` there, which is %s",
        method->name, subject->name, wanted + 1, given + 1, quote(ev, intruder),
        describe(ev, value));
    report_note(ev->workspace, ev->place.where, "`%s` is used here", subject->name);
    unwind(ev, FAILED);
}

void fail_no_array(Evaluator *ev, const Node *subject, Value *value) {
    refuse_misplaced_argument(ev, subject, value);
    fail_at(ev, subject, "`%s` is %s, not an array", quote(ev, subject), describe(ev, value));
}

static void refuse_wrong_subscripts(Evaluator *ev, const Node *subject, Value *collection,
                                    Values subscripts) {
    bool is_scalar = is_number(ev, collection, IR_PLAIN);
    if (is_scalar && subscripts.count &&
        !(subscripts.count == 1 && is_constant(*subscripts.items) &&
          subscripts.items[0]->ir->integer == 1))
        fail_no_array(ev, subject, collection);
    for (int i = 0; i < subscripts.count && (is_array(collection) || is_tuple(ev, collection)); i++)
        if (is_number(ev, subscripts.items[i], IR_FLOAT)) {
            infer_integer(ev, subscripts.items[i]);
            fail(ev, "a subscript of `%s` is %s, not an integer; use `÷` or `round(Int, x)`",
                 quote(ev, subject), describe(ev, subscripts.items[i]));
        }
}

Value *call_indexed(Evaluator *ev, const char *function, const Node *subject, Value *collection,
                    Value *stored, Values subscripts) {
    if (collection->kind == VALUE_ON_THE_FLY && !stored)
        return eval_on_the_fly(ev, collection->on_the_fly, subscripts);
    infer_subscripted(ev, collection, subscripts, stored);
    refuse_wrong_subscripts(ev, subject, collection, subscripts);
    Args args = {0};
    PUSH(ev->arena, args.values, collection);
    if (stored)
        PUSH(ev->arena, args.values, stored);
    for (int i = 0; i < subscripts.count; i++)
        PUSH(ev->arena, args.values, subscripts.items[i]);
    Span outer = ev->place.subject;
    if (is_users(subject))
        ev->place.subject = subject->span;
    Value *result = call(ev, base_value(ev, function), &args);
    ev->place.subject = outer;
    return result;
}

Value *eval_subscripted(Evaluator *ev, Node *node, bool slices_are_views) {
    Value *collection = eval_value(ev, node->args[0]);
    return call_indexed(ev, slices_are_views ? "_view_or_element" : "getindex", node->args[0],
                        collection, NULL, eval_subscripts(ev, node, collection));
}

const char *undotted(const Node *node) {
    bool is_dotted =
        node->kind == NODE_NAME && node->name[0] == '.' && node->name[1] && node->name[1] != '.';
    return is_dotted ? node->name + 1 : NULL;
}

bool is_broadcast(const Node *node) {
    switch (node->kind) {
    case NODE_CALL: return undotted(node->args[0]);
    case NODE_DOT: return node->count == 2 && node->args[1]->kind == NODE_TUPLE;
    case NODE_DOT_AND:
    case NODE_DOT_OR: return true;
    case NODE_COMPARISON:
        for (int i = 1; i < node->count; i += 2)
            if (undotted(node->args[i]))
                return true;
        return false;
    default: return false;
    }
}

/* Whether evaluating the node may change an array: a call of a user's function might. */
static bool may_mutate(Evaluator *ev, const Node *node) {
    tick(ev);
    if (node->kind == NODE_CALL && !undotted(node->args[0])) {
        const Node *callee = node->args[0];
        const Binding *binding = callee->kind == NODE_NAME ? find_binding(ev, callee) : NULL;
        if (binding &&
            (strchr(binding->name, '!') || (binding->is_named && !is_pure(ev, binding->value))))
            return true;
    }
    for (int i = 0; i < node->count; i++)
        if (may_mutate(ev, node->args[i]))
            return true;
    return false;
}

static Value *eval_operand(Evaluator *ev, Node *node, bool takes_views);

Value *eval_operator(Evaluator *ev, Node *operator) {
    if (!undotted(operator))
        return eval_value(ev, operator);
    Node plain = *operator;
    plain.name = intern(ev->workspace, undotted(operator));
    return read_name(ev, &plain);
}

/* A dot on numbers alone is a plain call. */
static Value *broadcasted(Evaluator *ev, Args *args) {
    infer_from_broadcast(ev, args);
    bool is_scalar = args->values.count > 1;
    for (int i = 1; i < args->values.count; i++)
        is_scalar &= is_number(ev, args->values.items[i], IR_PLAIN);
    if (!is_scalar)
        return usable(ev, call(ev, base_value(ev, "_broadcasted"), args));
    args->values.count--;
    return usable(ev, call(ev, *args->values.items++, args));
}

static Value *broadcast_pair(Evaluator *ev, Value *function, Value *left, Value *right) {
    return broadcasted(ev, &(Args){.values = {(Value *[]){function, left, right}, 3, 3}});
}

static Value *eval_dotted_chain(Evaluator *ev, Node *node, bool takes_views) {
    Value *left = eval_operand(ev, node->args[0], takes_views), *all = NULL;
    for (int i = 1; i + 1 < node->count; i += 2) {
        Value *right = eval_operand(ev, node->args[i + 1], takes_views);
        Value *holds = broadcast_pair(ev, eval_operator(ev, node->args[i]), left, right);
        all = all ? broadcast_pair(ev, base_value(ev, "&"), all, holds) : holds;
        left = right;
    }
    return all;
}

static Value *eval_dotted(Evaluator *ev, Node *node, bool takes_views) {
    if (node->kind == NODE_COMPARISON)
        return eval_dotted_chain(ev, node, takes_views);
    Args args = {0};
    bool is_logic = node->kind == NODE_DOT_AND || node->kind == NODE_DOT_OR;
    Value *function = is_logic ? base_value(ev, node->kind == NODE_DOT_AND ? "_and" : "_or")
                               : eval_operator(ev, node->args[0]);
    PUSH(ev->arena, args.values, function);
    Node *list = node->kind == NODE_DOT ? node->args[1] : node;
    for (int i = node->kind == NODE_CALL; i < list->count; i++) {
        Node *operand = list->args[i];
        if (operand->kind == NODE_KW || operand->kind == NODE_PARAMETERS) {
            args.keywords = eval_keywords(ev, args.keywords, &operand, 1);
        } else if (operand->kind == NODE_SPLAT) {
            eval_items(ev, &operand, 1, &args.values);
        } else {
            Value *value = eval_operand(ev, operand, takes_views);
            PUSH(ev->arena, args.values, value);
        }
    }
    return broadcasted(ev, &args);
}

/* `Array(A)`, with which scripts fetch an array from a device before they reduce it. */
static bool is_plain_copy(Evaluator *ev, const Node *node) {
    if (node->kind != NODE_CALL || node->count != 2 || node->args[0]->kind != NODE_NAME ||
        node->args[1]->kind != NODE_NAME)
        return false;
    const Binding *callee = find_binding(ev, node->args[0]);
    const Binding *argument = find_binding(ev, node->args[1]);
    return callee && callee->value == ev->types.array && argument && argument->value &&
           is_array(argument->value);
}

static Value *lazy_form_of(Evaluator *ev, const Node *node) {
    if (node->kind != NODE_CALL || node->args[0]->kind != NODE_NAME)
        return NULL;
    const Binding *callee = find_binding(ev, node->args[0]);
    bool is_function = callee && callee->value && callee->value->kind == VALUE_FUNCTION;
    const Function *function = is_function ? callee->value->function : NULL;
    return function && !function->is_extended ? function->lazy_form : NULL;
}

static Value *eval_operand(Evaluator *ev, Node *node, bool takes_views) {
    if (takes_views && is_plain_copy(ev, node))
        return eval_value(ev, node->args[1]);
    bool is_slice = node->kind == NODE_REF && takes_views;
    Value *lazy_form = takes_views ? lazy_form_of(ev, node) : NULL;
    if (!is_slice && !lazy_form && !is_broadcast(node))
        return eval_value(ev, node);
    Place outer = ev->place;
    blame(ev, node);
    if (++ev->place.depth > MOST_NESTED_NODES)
        give_up(ev, "this array expression nests more than %d deep", MOST_NESTED_NODES);
    Args args = lazy_form ? eval_arguments(ev, node, true) : (Args){0};
    Value *value = lazy_form  ? usable(ev, call(ev, lazy_form, &args))
                   : is_slice ? usable(ev, eval_subscripted(ev, node, true))
                              : eval_dotted(ev, node, takes_views);
    ev->place = outer;
    return value;
}

Value *eval_lazily(Evaluator *ev, Node *node, const Node *whole) {
    bool is_safe = !may_mutate(ev, whole);
    if (!is_safe && whole->kind == NODE_CALL && whole != node && !is_broadcast(whole))
        return eval_value(ev, node);
    return eval_operand(ev, node, is_safe);
}

Value *eval_broadcast(Evaluator *ev, Node *node) {
    Value *lazy = eval_lazily(ev, node, node);
    return lazy->kind == VALUE_LEAF ? lazy : CALL_BASE(ev, "_materialize", lazy);
}

static Value *eval_row(Evaluator *ev, Node *const *nodes, int count) {
    Values items = {0};
    eval_items(ev, nodes, count, &items);
    return make_tuple(ev, items.items, items.count);
}

Value *eval_array_literal(Evaluator *ev, Node *node) {
    if (node->kind == NODE_VECT)
        return CALL_BASE(ev, "_vector", eval_row(ev, node->args, node->count));
    int first = node->kind == NODE_TYPED_HCAT || node->kind == NODE_TYPED_VCAT;
    Value *type = first ? eval_type(ev, node->args[0]) : ev->nothing;
    Values rows = {0};
    if (node->kind == NODE_HCAT || node->kind == NODE_TYPED_HCAT)
        PUSH(ev->arena, rows, eval_row(ev, node->args + first, node->count - first));
    bool is_column = !rows.count;
    for (int i = first;
         i < node->count && (node->kind == NODE_VCAT || node->kind == NODE_TYPED_VCAT); i++) {
        Node *row = node->args[i];
        is_column &= row->kind != NODE_ROW;
        if (row->kind == NODE_ROW)
            PUSH(ev->arena, rows, eval_row(ev, row->args, row->count));
        else
            PUSH(ev->arena, rows, eval_row(ev, &row, 1));
    }
    return CALL_BASE(ev, "_concatenate", type, make_tuple(ev, rows.items, rows.count),
                     make_bool(ev, is_column));
}

static Value *make_lambda(Evaluator *ev, Node *parameters, Node *body) {
    Node *arrow = node_new(ev->arena, NODE_ARROW, body->span, 2);
    arrow->args[0] = parameters;
    arrow->args[1] = body;
    return define_function(ev, arrow, NULL);
}

static Value *eval_generator(Evaluator *ev, Node *node) {
    Node *filter = node->args[1]->kind == NODE_FILTER ? node->args[1] : NULL;
    const Node *list = filter ? filter : node;
    Node *parameters = node_new(ev->arena, NODE_TUPLE, node->span, list->count - 1);
    Values sources = {0};
    for (int i = 1; i < list->count; i++) {
        Node *header = list->args[i];
        if (header->kind != NODE_ASSIGN)
            fail_at(ev, header, "a comprehension needs `name in collection`");
        parameters->args[i - 1] = header->args[0];
        eval_items(ev, &header->args[1], 1, &sources);
    }
    return CALL_BASE(ev, "_generate", make_lambda(ev, parameters, node->args[0]),
                     make_tuple(ev, sources.items, sources.count),
                     filter ? make_lambda(ev, parameters, filter->args[0]) : ev->nothing);
}

Value *eval_comprehension(Evaluator *ev, Node *node) {
    if (node->kind == NODE_GENERATOR)
        return eval_generator(ev, node);
    Value *first = eval_value(ev, node->args[0]);
    if (node->kind == NODE_TYPED_COMPREHENSION)
        return CALL_BASE(ev, "collect", first, eval_value(ev, node->args[1]));
    return CALL_BASE(ev, node->kind == NODE_FLATTEN ? "_Flattened" : "collect", first);
}
