#include "eval/stencils.h"

#include "eval/arrays.h"
#include "eval/assignment.h"
#include "eval/calls.h"
#include "eval/expressions.h"
#include "eval/flow.h"
#include "eval/inference.h"
#include "eval/macros.h"
#include "eval/scopes.h"
#include "eval/templates.h"
#include "eval/trees.h"
#include "eval/values.h"

#include <string.h>

static IrValue *binary(Evaluator *ev, IrOp op, IrValue *a, IrValue *b) {
    return ir_apply(ev->ir, op, a, b, NULL);
}

static IrValue *plus(Evaluator *ev, IrValue *value, int64_t offset) {
    return binary(ev, IR_ADD, value, ir_integer(ev->ir, IR_I64, offset));
}

Value *loop_index(Evaluator *ev, int axis) {
    const Kernel *kernel = ev->place.activation->kernel;
    ev->place.in_stdlib = true;
    if (!kernel)
        fail(ev, "a stencil macro only has a meaning inside a kernel");
    if (axis >= kernel->rank)
        fail(ev, "this kernel has %d %s, but the macro needs %d or more", kernel->rank,
             kernel->rank == 1 ? "index" : "indices", axis + 1);
    return make_scalar(ev, ev->place.point[axis]);
}

void bind_indices(Evaluator *ev) {
    const Kernel *kernel = ev->place.activation->kernel;
    Value *point[IR_MAX_RANK] = {0};
    for (int axis = 0; axis < kernel->rank; axis++)
        point[axis] = make_scalar(ev, ev->place.point[axis]);
    for (int i = 0; i < kernel->indices.count; i++) {
        Node *name = kernel->indices.items[i];
        bool gathers = name->kind == NODE_SPLAT;
        Value *value = gathers ? make_tuple(ev, point, kernel->rank) : point[i];
        name = gathers ? name->args[0] : name;
        bind_local(ev, name, name_value(ev, value, name->name));
    }
}

static int read_offsets(Evaluator *ev, Node *call, int64_t *offsets) {
    Values given = {0};
    if (call->count > 2)
        eval_items(ev, call->args + 2, call->count - 2, &given);
    if (given.count < 1 || given.count > IR_MAX_RANK)
        fail(ev, "`@at` takes an array and an offset for each axis");
    for (int axis = 0; axis < given.count; axis++)
        offsets[axis] = known_integer(ev, given.items[axis], "an offset");
    return given.count;
}

static Values subscripts_of(Evaluator *ev, Node *call) {
    int64_t offsets[IR_MAX_RANK];
    Values subscripts = {0};
    for (int axis = 0, rank = read_offsets(ev, call, offsets); axis < rank; axis++)
        PUSH(ev->arena, subscripts,
             make_scalar(ev, plus(ev, loop_index(ev, axis)->ir, offsets[axis])));
    return subscripts;
}

/* Evaluates a formula as if the loop index were `subscripts` less `offsets`. */
static Value *eval_elsewhere(Evaluator *ev, Node *formula, Scope *scope, Values subscripts,
                             const int64_t *offsets) {
    Place outer = ev->place;
    IrValue **point = NEW_ARRAY(ev->arena, IrValue *, IR_MAX_RANK);
    for (int axis = 0; axis < ev->place.activation->kernel->rank; axis++)
        point[axis] = axis >= subscripts.count
                          ? outer.point[axis]
                          : plus(ev, ir_convert(ev->ir, IR_I64, subscripts.items[axis]->ir),
                                 offsets ? -offsets[axis] : 0);
    ev->place.point = point;
    ev->place.scope = scope_new(ev, scope);
    bind_indices(ev);
    Value *value = eval_value(ev, formula);
    ev->place = outer;
    return value;
}

typedef struct Element {
    Value *subscripts, *value;
} Element;

static bool is_element_at(const void *element, const void *subscripts) {
    return same_value(((const Element *)element)->subscripts, subscripts);
}

static Value *compute_element(Evaluator *ev, OnTheFly *array, Values subscripts) {
    Value *at = make_tuple(ev, subscripts.items, subscripts.count);
    uint64_t hash = 0;
    for (int i = 0; i < at->count; i++)
        hash = hash_mix(hash, (uint64_t)at->items[i]->ir->id);
    Element *element = table_find(&array->known, hash, is_element_at, at);
    if (element && make_template(ev, element->value, SLOTS_FOR_INVISIBLE) == element->value)
        return element->value;
    Value *value = eval_elsewhere(ev, array->formula, array->scope, subscripts, array->offsets);
    if (!element) {
        element = NEW(ev->arena, Element);
        table_add(ev->arena, &array->known, hash, element);
    }
    *element = (Element){at, value};
    return value;
}

Value *eval_on_the_fly(Evaluator *ev, OnTheFly *array, Values subscripts) {
    bool is_sound = subscripts.count == array->rank && !array->is_busy;
    for (int i = 0; i < subscripts.count; i++)
        is_sound &= is_number(ev, subscripts.items[i], IR_INTEGER);
    if (!is_sound)
        fail(ev,
             array->is_busy
                 ? "the on-the-fly array `%s` is defined by itself; is it a misspelt parameter?"
                 : "the on-the-fly array `%s` needs one integer subscript per axis",
             array->target->name);
    const Activation *activation = ev->place.activation;
    for (int i = 0; !ev->place.in_formula && i < activation->on_the_fly.count; i++) {
        activation->on_the_fly.items[i]->known = (Table){0}; /* arrays may have changed since */
        activation->on_the_fly.items[i]->is_busy = false;
    }
    bool was_in_formula = ev->place.in_formula;
    array->is_used = array->is_busy = ev->place.in_formula = true;
    Value *value = compute_element(ev, array, subscripts);
    array->is_busy = false;
    ev->place.in_formula = was_in_formula;
    return value;
}

/* Whether a call in a stencil macro's argument acts on elements, as in `@av(A * B)`. */
static bool is_elementwise(Evaluator *ev, Node *call) {
    static const char *const selectors[] = {"field", "parent",   "view",     "first",
                                            "last",  "getindex", "getfield", "getproperty",
                                            "size",  "length"};
    const Binding *callee =
        call->args[0]->kind == NODE_NAME ? find_binding(ev, call->args[0]) : NULL;
    bool has_macro = false;
    for (int i = 1; i < call->count; i++) {
        NodeKind kind = call->args[i]->kind;
        if (kind == NODE_KW || kind == NODE_PARAMETERS || kind == NODE_SPLAT)
            return false;
        has_macro |= kind == NODE_MACROCALL;
    }
    for (int i = 0; callee && i < COUNT_OF(selectors); i++)
        if (!strcmp(callee->name, selectors[i]))
            return false;
    return has_macro || undotted(call->args[0]) || (callee && !callee->is_named);
}

static bool is_array_parameter(const Value *value) {
    return value && value->kind == VALUE_LEAF && value->ir->op == IR_PARAM && is_array(value);
}

/* A macro that suits its kernel is not at fault for the array that a launch passes. */
static void refuse_wrong_rank(Evaluator *ev, const Node *node, Value *array, int rank) {
    const Activation *activation = ev->place.activation;
    if (!is_array_parameter(array) || !activation->launch.source || rank == 1 ||
        rank != activation->kernel->rank || rank == array->type->items[1]->ir->integer)
        return;
    const char *name = quote(ev, node);
    report_error(ev->workspace, activation->launch,
                 "`%s` must have %d dimensions, but is given %s, in `%s`", name, rank,
                 describe(ev, array), span_quote(ev->arena, activation->launch));
    report_note(ev->workspace, ev->place.where, "`%s` is used here", name);
    unwind(ev, FAILED);
}

static Value *element_of(Evaluator *ev, Node *node, Values subscripts, bool is_operand) {
    bool is_dotted = node->kind == NODE_DOT && is_broadcast(node);
    if (is_dotted || (node->kind == NODE_CALL && is_elementwise(ev, node))) {
        Value *callee = eval_operator(ev, node->args[0]);
        const Node *list = is_dotted ? node->args[1] : node;
        Args args = {0};
        for (int i = !is_dotted; i < list->count; i++)
            PUSH(ev->arena, args.values, element_of(ev, list->args[i], subscripts, true));
        return usable(ev, call(ev, callee, &args));
    }
    bool is_macro = node->kind == NODE_MACROCALL;
    Value *value = is_macro ? eval_elsewhere(ev, node, ev->place.scope, subscripts, NULL)
                            : eval_value(ev, node);
    if ((is_macro || is_operand) && !is_array(value) && value->kind != VALUE_ON_THE_FLY)
        return value;
    refuse_wrong_rank(ev, node, value, subscripts.count);
    return usable(ev, call_indexed(ev, "getindex", node, value, NULL, subscripts));
}

Value *form_at(Evaluator *ev, Node *call) {
    Values subscripts = subscripts_of(ev, call);
    return element_of(ev, call->args[1], subscripts, false);
}

bool eval_stencil_element(Evaluator *ev, Node *node, Value **array, Values *subscripts) {
    if (form_of(ev, node) != form_at)
        return false;
    *subscripts = subscripts_of(ev, node);
    *array = eval_value(ev, node->args[1]);
    refuse_wrong_rank(ev, node->args[1], *array, subscripts->count);
    return true;
}

static IrValue *is_between(Evaluator *ev, IrValue *holds, IrValue *index, IrValue *last) {
    holds = binary(ev, IR_AND, holds, binary(ev, IR_LE, ir_integer(ev->ir, IR_I64, 1), index));
    return binary(ev, IR_AND, holds, binary(ev, IR_LE, index, last));
}

/* A selection that starts `offset` elements in also ends that many early. */
static IrValue *selection_guard(Evaluator *ev, Node *call, Value *array, Values subscripts) {
    int64_t offsets[IR_MAX_RANK];
    IrValue *holds = ir_bool(ev->ir, true);
    infer_subscripted(ev, array, subscripts, ev->nothing);
    if (!is_subtype(ev, type_of(ev, array), ev->types.abstract_array))
        fail_no_array(ev, call->args[1], array);
    for (int axis = 0, rank = read_offsets(ev, call, offsets); axis < rank; axis++) {
        Value *size = usable(ev, CALL_BASE(ev, "size", array, make_int(ev, axis + 1)));
        if (!is_number(ev, size, IR_INTEGER))
            fail(ev, "the size of `%s` is no integer", quote(ev, call->args[1]));
        IrValue *last = plus(ev, plus(ev, ir_convert(ev->ir, IR_I64, size->ir), -offsets[axis]),
                             -offsets[axis]);
        holds = is_between(ev, holds, ev->place.point[axis], last);
    }
    return holds;
}

Value *form_within(Evaluator *ev, Node *call) {
    if (call->count != 3 || call->args[1]->kind != NODE_STRING)
        fail(ev, "`@within` takes a selection and an array, as in `@within(\"@inn\", A)`");
    Node *selection = node_new(ev->arena, NODE_MACROCALL, call->span, 2);
    selection->args[0] = name_node(ev, call->args[1]->string.bytes);
    selection->args[1] = call->args[2];
    selection = expand_outermost(ev, selection);
    Value *array;
    Values subscripts;
    if (!eval_stencil_element(ev, selection, &array, &subscripts))
        fail(ev, "`@within` needs `@all` or one of the `@inn` macros, not `%s`",
             call->args[1]->string.bytes);
    return make_scalar(ev, selection_guard(ev, selection, array, subscripts));
}

bool in_stencil_kernel(const Evaluator *ev) {
    const Kernel *kernel = ev->place.frame ? ev->place.frame->method->kernel : NULL;
    return kernel && !kernel->indices.count;
}

static void define_on_the_fly(Evaluator *ev, Node *assignment, Node *selection) {
    OnTheFly *array = NEW(ev->arena, OnTheFly);
    *array = (OnTheFly){selection->args[1], assignment->args[1], .scope = ev->place.scope};
    array->rank = read_offsets(ev, selection, array->offsets);
    Value *value = value_new(ev, VALUE_ON_THE_FLY, NULL, 0);
    value->on_the_fly = array;
    bind_local(ev, array->target, value);
    PUSH(ev->arena, ev->place.activation->on_the_fly, array);
}

void refuse_unused_on_the_fly(Evaluator *ev) {
    const Activation *activation = ev->place.activation;
    for (int i = activation->on_the_fly.count - 1; i >= 0; i--) {
        const OnTheFly *array = activation->on_the_fly.items[i];
        Suggestion suggestion = {.wanted = array->target->name};
        if (array->is_used)
            continue;
        ev->place.scope = array->scope;
        suggest_from_scopes(ev, &suggestion);
        fail_at(ev, array->target,
                "`%s` is no parameter and is never read, so this stores nothing%s",
                array->target->name, suggestion_text(ev->arena, &suggestion));
    }
}

typedef struct Statement {
    Node *assignment, *selection;
    Value *array;
    Values subscripts;
} Statement;

static Value *run_statement(Evaluator *ev, void *data) {
    const Statement *statement = data;
    assign_element(ev, statement->assignment, statement->selection->args[1], statement->array,
                   statement->subscripts);
    return ev->nothing;
}

static Value *run_local(Evaluator *ev, void *assignment) {
    assign_plainly(ev, assignment);
    return ev->nothing;
}

static IrValue *with_defined(Evaluator *ev, IrValue *holds, const Node *node) {
    tick(ev);
    const Binding *binding = node->kind == NODE_NAME ? find_assignable(ev, node) : NULL;
    if (binding && binding->value && binding->value->kind == VALUE_MAYBE &&
        binding->owner == ev->place.activation)
        holds = binary(ev, IR_AND, holds, binding->value->items[0]->ir);
    for (int i = 0; i < node->count; i++)
        holds = with_defined(ev, holds, node->args[i]);
    return holds;
}

/* A new local has no left side to give it a box, so it is computed wherever its reads allow. */
static Value *assign_new_local(Evaluator *ev, Node *assignment) {
    Checkpoint start = checkpoint(ev);
    IrValue *holds = with_defined(ev, ir_bool(ev->ir, true), assignment->args[1]);
    eval_to_keep(ev, assignment->args[1]);
    const IrStmt *stmt = start.join.previous ? start.join.previous->next : start.join.block->first;
    for (; stmt; stmt = stmt->next) {
        IrValue *const *operands = stmt->operands.items;
        if (stmt->kind != IR_LOAD || operands[0]->anchor ||
            stmt->operands.count != operands[0]->type.rank + 1)
            continue;
        for (int axis = 0; axis < operands[0]->type.rank; axis++)
            if (!operands[axis + 1]->anchor && operands[axis + 1]->axes)
                holds =
                    is_between(ev, holds, operands[axis + 1], ir_extent(ev->ir, operands[0], axis));
    }
    go_back(ev, &start);
    return branch(ev, holds, (Task){run_local, assignment}, (Task){NULL, ev->nothing});
}

/* `@inn(A).u = ...` covers what `@inn(A) = ...` does. */
static Value *assign_part(Evaluator *ev, Node *assignment) {
    Place outer = ev->place;
    Node *whole = expand_outermost(ev, assignment->args[0]);
    while (whole->kind == NODE_DOT || whole->kind == NODE_REF)
        whole = expand_outermost(ev, whole->args[0]);
    Value *array;
    Values subscripts;
    IrValue *guard = eval_stencil_element(ev, whole, &array, &subscripts)
                         ? selection_guard(ev, whole, array, subscripts)
                         : NULL;
    ev->place = outer;
    return guard ? branch(ev, guard, (Task){run_local, assignment}, (Task){NULL, ev->nothing})
                 : assign_plainly(ev, assignment);
}

/* A file may define `@within` itself, to give the boxes of its own selections. */
static Node *own_guard(Evaluator *ev, const Node *left) {
    Node *name = name_node(ev, "@within");
    const Binding *macro = find_binding(ev, name);
    if (!macro || !macro->value || macro->value->kind != VALUE_FUNCTION ||
        !macro->value->function->is_extended || left->count != 2 ||
        left->args[0]->kind != NODE_NAME)
        return NULL;
    Node *guard = node_new(ev->arena, NODE_MACROCALL, left->span, 3);
    guard->args[0] = name;
    guard->args[1] = node_of_value(ev, make_string(ev, left->args[0]->name));
    guard->args[2] = left->args[1];
    return guard;
}

Value *eval_stencil_statement(Evaluator *ev, Node *assignment) {
    Node *left = assignment->args[0];
    const Binding *local = left->kind == NODE_NAME ? find_assignable(ev, left) : NULL;
    if (local && is_array_parameter(local->value))
        fail_at(ev, left, "`%s` is a whole array; to assign its elements, write `@all(%s) =`",
                left->name, left->name);
    if (left->kind == NODE_NAME && assignment->kind == NODE_ASSIGN && !(local && local->value))
        return assign_new_local(ev, assignment);
    if (left->kind != NODE_MACROCALL)
        return assign_part(ev, assignment);
    Node *own = own_guard(ev, left);
    if (own && (left->args[1]->kind != NODE_NAME || find_assignable(ev, left->args[1])))
        return branch(ev, eval_condition(ev, own), (Task){run_local, assignment},
                      (Task){NULL, ev->nothing});
    Place outer = ev->place;
    Statement statement = {assignment, .selection = expand_outermost(ev, left)};
    if (form_of(ev, statement.selection) != form_at || statement.selection->count < 2)
        fail_at(ev, left,
                "`%s` cannot be assigned to; the left side must be `@all` or an `@inn`, or a macro "
                "that your own `@within` knows",
                quote(ev, left));
    Node *target = statement.selection->args[1];
    if (target->kind == NODE_NAME && assignment->kind == NODE_ASSIGN &&
        !find_assignable(ev, target)) {
        define_on_the_fly(ev, assignment, statement.selection);
        ev->place = outer;
        return ev->nothing;
    }
    eval_stencil_element(ev, statement.selection, &statement.array, &statement.subscripts);
    IrValue *guard =
        selection_guard(ev, statement.selection, statement.array, statement.subscripts);
    ev->place = outer;
    return branch(ev, guard, (Task){run_statement, &statement}, (Task){NULL, ev->nothing});
}
