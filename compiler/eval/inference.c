#include "eval/inferring.h"

#include "eval/calls.h"
#include "eval/errors.h"
#include "eval/values.h"

#include <math.h>
#include <string.h>

Inference *inference_new(Evaluator *ev, const Method *method) {
    Inference inference = {.guesses = guesses_new(ev, method)};
    return arena_copy(ev->arena, &inference, sizeof inference);
}

Args guessed_arguments(Evaluator *ev, Inference *inference) {
    make_arguments(inference->guesses, &inference->arguments);
    ev->inference = inference;
    return inference->arguments.args;
}

const char *guessed_annotations(Evaluator *ev, const Inference *inference) {
    Text text = {.arena = ev->arena};
    for (int i = 0; i < inference->arguments.roots.count; i++) {
        const Part *root = inference->arguments.roots.items[i];
        const Parameter *parameter = guessed_parameter(inference->guesses, i);
        if (parameter->type != root->type && root->guess->shape != GUESS_CONSTANT &&
            !(parameter->is_splat && !root->parts.count))
            text_printf(&text, "%s%s::%s", text.length ? ", " : "", root->name,
                        spell(ev, root->type));
    }
    return text.length ? text_string(&text) : NULL;
}

/* What a launch does with a kernel's arguments says nothing about them. */
bool is_inferring(const Evaluator *ev) {
    return ev->inference && !(ev->inference->guesses->method->kernel &&
                              ev->place.activation == ev->inference->arguments.activation);
}

Part *guessed_part(const Evaluator *ev, const Value *value) {
    return is_inferring(ev) ? part_of_value(&ev->inference->arguments, ev->place.activation, value)
                            : NULL;
}

bool has_changed(Inference *inference) {
    for (int i = 0; i < inference->arguments.roots.count; i++) {
        const Part *root = inference->arguments.roots.items[i];
        if (guessed_type(inference->guesses, root->guess) != root->type)
            return true;
    }
    return false;
}

void conclude(Evaluator *ev) {
    Guesses *guesses = ev->inference->guesses;
    if (guesses->edits.count && keep_edits(guesses) && has_changed(ev->inference))
        unwind(ev, REFINED);
}

_Noreturn void ask_for_annotation(Evaluator *ev, const Part *part, const char *use,
                                  const char *example) {
    Name name = root_of(part)->name;
    ev->place.in_stdlib = false;
    fail(ev, "the type of `%s` cannot be inferred, as %s; annotate it, as in `%s::%s`", name, use,
         name, example);
}

static bool may_be_tuple(const Part *part, Subscripts at_most) {
    return has_shape(part, GUESS_ARRAY) && part->guess->subscripts <= at_most;
}

/* `p[1]` is an element of a vector, until it has to differ from `p[2]` or be an array itself. */
static void prefer_tuple_around(Evaluator *ev, const Part *part, Subscripts at_most) {
    if (!may_be_tuple(part->whole, at_most))
        return;
    Guesses *guesses = ev->inference->guesses;
    Guess *whole = part->whole->guess;
    become_tuple(guesses, whole, whole->subscripts == ALL_CONSTANT ? 0 : usual_length(guesses));
    whole->is_open = true;
    conclude(ev);
}

void prefer_tuple_of(Evaluator *ev, const Part *item) {
    prefer_tuple_around(ev, item, SAME_AT_ALL_POINTS);
}

/* A search for the parameters that made a value a float. */
typedef struct Search {
    Value *type; /* that they are to have */
    Map seen;
    const Part *in_vector;
    bool has_found;
} Search;

static void retype_sources(Evaluator *ev, Search *search, const IrValue *value);

static void retype_assigned(Evaluator *ev, Search *search, const IrBlock *block,
                            const IrVariable *variable) {
    EACH_STMT (stmt, block) {
        if (stmt->kind == IR_SET && stmt->variable == variable)
            retype_sources(ev, search, stmt->operands.items[0]);
        if (stmt->body)
            retype_assigned(ev, search, stmt->body, variable);
        if (stmt->otherwise)
            retype_assigned(ev, search, stmt->otherwise, variable);
    }
}

/* Whether the operation would have given an integer if its operands had been integers. */
static bool keeps_integers(const IrValue *value) {
    return value->op == IR_FMOD || value->op == IR_COPYSIGN || value->op == IR_RINT ||
           (value->op != IR_DIV && !(ir_ops[value->op].flags & IR_LIBM));
}

static void retype_sources(Evaluator *ev, Search *search, const IrValue *value) {
    if (!ir_is(value->type, IR_FLOAT) || map_get(&search->seen, value))
        return;
    map_put(ev->arena, &search->seen, value, search);
    const Part *part = part_of_leaf(&ev->inference->arguments, ev->place.activation, value);
    if (is_open_scalar(part)) {
        become_scalar(ev->inference->guesses, part->guess, search->type);
        search->in_vector = may_be_tuple(part->whole, ALL_CONSTANT) ? part : search->in_vector;
    }
    search->has_found |= part && part->guess->type == search->type;
    if (value->op == IR_RESULT && value->anchor->kind == IR_GET)
        retype_assigned(ev, search, ev->place.activation->function->body, value->anchor->variable);
    if (value->op != IR_SELECT &&
        (search->type == ev->types.scalars[IR_BOOL] || !keeps_integers(value)))
        return;
    if (value->op == IR_RINT && value->operands[0]->op == IR_DIV) /* how floats do `÷` */
        value = value->operands[0];
    for (int i = 0; i < value->count; i++)
        retype_sources(ev, search, value->operands[i]);
}

bool make_sources_integers(Evaluator *ev, const IrValue *value) {
    Search search = {.type = ev->types.scalars[IR_I64]};
    retype_sources(ev, &search, value);
    return search.has_found;
}

static void infer_scalar(Evaluator *ev, const Value *value, IrScalar scalar) {
    if (!is_inferring(ev) || value->kind != VALUE_LEAF)
        return;
    Search search = {.type = ev->types.scalars[scalar]};
    retype_sources(ev, &search, value->ir);
    if (search.in_vector) {
        drop_edits(ev->inference->guesses, 0);
        prefer_tuple_around(ev, search.in_vector, ALL_CONSTANT);
    }
    conclude(ev);
}

void infer_integer(Evaluator *ev, Value *value) {
    infer_scalar(ev, value, IR_I64);
}

void infer_bool(Evaluator *ev, Value *value) {
    infer_scalar(ev, value, IR_BOOL);
}

/* Whether a value is a sum of whole multiples of parameters and integers, as a bound on an index
 * is, and as `r^2`, `x/dx` and `surface[ix]` are not. */
static bool is_like_bound(const IrValue *value, int depth) {
    if (value->op == IR_CONST && ir_is(value->type, IR_FLOAT))
        return value->real == floor(value->real);
    if (value->op == IR_CONST || value->op == IR_PARAM || value->op == IR_INDEX ||
        value->op == IR_EXTENT)
        return true;
    bool holds = value->op == IR_ADD || value->op == IR_SUB || value->op == IR_NEG ||
                 value->op == IR_CONVERT ||
                 (value->op == IR_MUL &&
                  (ir_is_const(value->operands[0]) || ir_is_const(value->operands[1])));
    for (int i = 0; holds && i < value->count; i++)
        holds = depth < DEEPEST_PATTERN && is_like_bound(value->operands[i], depth + 1);
    return holds;
}

static void infer_from_other_side(Evaluator *ev, Value *value, Value *other) {
    if (is_number(ev, value, IR_FLOAT) && is_number(ev, other, IR_INTEGER) && other->ir->axes &&
        is_like_bound(other->ir, 0) && is_like_bound(value->ir, 0))
        infer_integer(ev, value);
    if (is_number(ev, other, IR_LOGICAL) && is_constant(other))
        infer_bool(ev, value);
    const Value *super = other->kind == VALUE_RECORD ? other->type->family->super : NULL;
    bool is_enum = super && !strcmp(super->family->name, "Enum");
    bool is_text = other->kind == VALUE_LEAF && other->ir->type.scalar == IR_STRING;
    const Part *part = is_enum || is_text ? guessed_part(ev, value) : NULL;
    if (!is_open_scalar(part))
        return;
    Guesses *guesses = ev->inference->guesses;
    if ((is_text && guesses->method->kernel) || !narrow(guesses, part->guess, other->type))
        ask_for_annotation(ev, part, "C cannot pass the text that it is compared with", "AnEnum");
    conclude(ev);
}

void infer_compared(Evaluator *ev, Value *a, Value *b) {
    if (!is_inferring(ev))
        return;
    infer_from_other_side(ev, a, b);
    infer_from_other_side(ev, b, a);
}

static bool is_in_element(const Part *part) {
    for (; part->whole; part = part->whole)
        if (has_shape(part->whole, GUESS_ARRAY))
            return true;
    return false;
}

static _Noreturn void ask_for_cell(Evaluator *ev, const Part *cell) {
    const char *type = format_text(ev->arena, "SVector{3,%s}",
                                   spell(ev, cell->parts.items[0]->parts.items[0]->type));
    ask_for_annotation(ev, cell, "the size of a cell is not known",
                       is_in_element(cell) ? format_text(ev->arena, "Array{%s}", type) : type);
}

bool is_open_cell(const Part *part) {
    return has_shape(part, GUESS_CELL) && part->guess->parts.items[0]->is_open;
}

static void require_sized_cells(Evaluator *ev, const Part *part) {
    if (is_open_cell(part) && part->parts.items[0]->parts.count == 1)
        ask_for_cell(ev, part);
    for (int i = 0; i < part->parts.count; i++)
        require_sized_cells(ev, part->parts.items[i]);
}

void finish_inference(Evaluator *ev, const Inference *inference) {
    for (int i = 0; i < inference->arguments.roots.count; i++)
        require_sized_cells(ev, inference->arguments.roots.items[i]);
}

static void raise_least(Guesses *guesses, Guess *count, int64_t least) {
    if (count->is_open && least > count->least && least <= MOST_GUESSED_ITEMS)
        edit(guesses, count)->least = (int)least;
}

static void lower_usual(Guesses *guesses, Guess *count, int usual) {
    if (count->is_open && usual < count->usual)
        edit(guesses, count)->usual = usual;
}

/* A vector that was taken for a tuple after all turns out to be one, if its items are numbers. */
static bool may_be_array(const Part *part) {
    bool holds = has_shape(part, GUESS_TUPLE) && part->guess->is_open;
    for (int i = 0; holds && i < part->parts.count; i++)
        holds = has_shape(part->parts.items[i], GUESS_SCALAR);
    return holds;
}

/* Returns whether the part is now guessed to be an array. */
static bool use_as_array(Evaluator *ev, const Part *part, Subscripts subscripts) {
    Guesses *guesses = ev->inference->guesses;
    if (has_shape(part, GUESS_SCALAR) && is_in_element(part)) {
        prefer_tuple_of(ev, part);
        if (part->guess->is_open)
            become_cell(guesses, part->guess);
        conclude(ev);
    } else if (has_shape(part, GUESS_SCALAR)) {
        become_array(guesses, part->guess, subscripts);
    } else if (may_be_array(part) && !is_in_element(part)) {
        become_array(guesses, part->guess, ONLY_FOR_ARRAYS);
    } else if (has_shape(part, GUESS_ARRAY) && subscripts > part->guess->subscripts) {
        edit(guesses, part->guess)->subscripts = subscripts;
    }
    return has_shape(part, GUESS_ARRAY);
}

/* The library also asks numbers for their sizes, such as those that are subscripts. */
static const Part *measured_part(const Evaluator *ev, const Value *value) {
    const Part *part = guessed_part(ev, value);
    return has_shape(part, GUESS_SCALAR) && !part->guess->is_open ? NULL : part;
}

void infer_length(Evaluator *ev, Value *value) {
    const Part *part = measured_part(ev, value);
    bool is_new = has_shape(part, GUESS_SCALAR);
    if (has_shape(part, GUESS_TUPLE)) {
        infer_tuple(ev, value, 0);
    } else if (part && use_as_array(ev, part, SAME_AT_ALL_POINTS)) {
        if (is_new)
            lower_usual(ev->inference->guesses, part->guess->count, 1);
        conclude(ev);
    }
}

void infer_size(Evaluator *ev, Value *value, int64_t axis) {
    const Part *part = measured_part(ev, value);
    if (!part || !use_as_array(ev, part, ONLY_FOR_ARRAYS))
        return;
    Guesses *guesses = ev->inference->guesses;
    if (!axis)
        lower_usual(guesses, part->guess->count, guesses->indices);
    else if (axis <= IR_MAX_RANK)
        raise_least(guesses, part->guess->count, axis);
    conclude(ev);
}

/* `nx, ny, nz = size(A)` */
static void infer_rank_from_extents(Evaluator *ev, const Value *value, int length) {
    const Value *first = is_tuple(ev, value) && value->count ? value->items[0] : NULL;
    if (!first || first->kind != VALUE_LEAF || first->ir->op != IR_EXTENT || length > IR_MAX_RANK)
        return;
    const Part *array =
        part_of_leaf(&ev->inference->arguments, ev->place.activation, first->ir->operands[0]);
    if (has_shape(array, GUESS_ARRAY))
        raise_least(ev->inference->guesses, array->guess->count, length);
}

static bool may_grow(const Part *part, int length) {
    if (!has_shape(part, GUESS_TUPLE))
        return has_shape(part, GUESS_RECORD) && part->guess->is_open && part->parts.count == length;
    const Guess *count = part->guess->count;
    return count->is_open && (length ? part->parts.count == length : count->usual);
}

const Part *container_behind(Evaluator *ev, const IrValue *value, int length, int depth) {
    const Part *part = part_of_leaf(&ev->inference->arguments, ev->place.activation, value);
    while (part && !may_grow(part, length))
        part = part->whole;
    for (int i = 0; !part && depth < DEEPEST_PATTERN && i < value->count; i++)
        part = container_behind(ev, value->operands[i], length, depth + 1);
    return part;
}

const Part *source_of(Evaluator *ev, const Value *mapped) {
    if (!is_inferring(ev) || !(is_tuple(ev, mapped) || is_named_tuple(ev, mapped)))
        return NULL;
    const Part *source = NULL;
    for (int i = 0; i < mapped->count; i++) {
        const Value *item = mapped->items[i];
        const Part *behind =
            item->kind == VALUE_LEAF ? container_behind(ev, item->ir, mapped->count, 0) : NULL;
        if (!behind || (source && behind != source))
            return NULL;
        source = behind;
    }
    return source;
}

void infer_tuple(Evaluator *ev, Value *value, int length) {
    if (!is_inferring(ev))
        return;
    Guesses *guesses = ev->inference->guesses;
    const Part *part = guessed_part(ev, value);
    part = part || length <= value->count ? part : source_of(ev, value);
    if (has_shape(part, GUESS_SCALAR))
        prefer_tuple_around(ev, part, ALL_CONSTANT);
    if (has_shape(part, GUESS_SCALAR) && is_in_element(part))
        use_as_array(ev, part, ONLY_FOR_ARRAYS);
    if (is_open_cell(part))
        raise_least(guesses, part->guess->parts.items[0], length);
    if (has_shape(part, GUESS_SCALAR) || may_be_tuple(part, SAME_AT_ALL_POINTS))
        become_tuple(guesses, part->guess, 0);
    Guess *count = has_shape(part, GUESS_TUPLE) ? part->guess->count : NULL;
    if (!count)
        infer_rank_from_extents(ev, value, length);
    else if (length)
        raise_least(guesses, count, length);
    else if (count->is_open && !count->usual && !is_in_element(part))
        edit(guesses, count)->usual = usual_length(guesses);
    conclude(ev);
}

static Subscripts kind_of_subscripts(Evaluator *ev, Values subscripts, const Value *stored) {
    if (stored || subscripts.count != 1 || !is_number(ev, subscripts.items[0], IR_NUMBER) ||
        subscripts.items[0]->ir->axes)
        return ONLY_FOR_ARRAYS;
    const IrValue *only = subscripts.items[0]->ir;
    if (!ir_is_const(only) || !ir_is(only->type, IR_INTEGER))
        return SAME_AT_ALL_POINTS;
    return only->integer >= 1 && only->integer <= MOST_GUESSED_ITEMS ? ALL_CONSTANT
                                                                     : ONLY_FOR_ARRAYS;
}

static int count_axes(Evaluator *ev, Values subscripts) {
    int count = 0;
    for (int i = 0; i < subscripts.count; i++)
        count += is_number(ev, subscripts.items[i], IR_PLAIN)
                     ? 1
                     : (int)CALL_BASE(ev, "_axis_count", subscripts.items[i])->ir->integer;
    return count;
}

static bool has_product(const IrValue *value, int depth) {
    bool has = value->op == IR_MUL;
    for (int i = 0; !has && depth < DEEPEST_PATTERN && i < value->count; i++)
        has = has_product(value->operands[i], depth + 1);
    return has;
}

/* `A[i + (j-1)*nx]` runs over two axes. */
static int indices_in(const Value *subscript) {
    int count = subscript->kind == VALUE_LEAF ? __builtin_popcount(subscript->ir->axes) : 1;
    return count > 1 && has_product(subscript->ir, 0) ? count : 1;
}

/* A cell is as large as its largest subscripts. */
static void infer_cell(Evaluator *ev, const Part *cell, Values subscripts) {
    Guesses *guesses = ev->inference->guesses;
    if (subscripts.count > 1 && subscripts.count < IR_MAX_RANK)
        fix_count(guesses, cell->guess->count, subscripts.count);
    for (int i = 0; i < subscripts.count && subscripts.count == count_of(cell->guess->count); i++) {
        if (is_number(ev, subscripts.items[i], IR_NUMBER) && !is_constant(subscripts.items[i]))
            ask_for_cell(ev, cell);
        if (is_number(ev, subscripts.items[i], IR_INTEGER))
            raise_least(guesses, cell->guess->parts.items[i], subscripts.items[i]->ir->integer);
    }
    conclude(ev);
}

/* A cell that is being assigned to is a record of its array and its subscripts. */
static const Part *part_or_place(const Evaluator *ev, const Value *value) {
    const Part *part = guessed_part(ev, value);
    if (part || value->kind != VALUE_RECORD || strcmp(value->type->family->name, "_CellPlace") != 0)
        return part;
    part = guessed_part(ev, value->items[0]);
    return part ? part->parts.items[0] : NULL;
}

static bool is_element(const Evaluator *ev, Values subscripts) {
    bool holds = true;
    for (int i = 0; i < subscripts.count; i++)
        holds &= is_number(ev, subscripts.items[i], IR_INTEGER);
    return holds;
}

/* An array that is given cells, tuples or complex numbers holds them. */
static void infer_element(Evaluator *ev, const Part *element, const Value *stored) {
    Guesses *guesses = ev->inference->guesses;
    if (stored->kind != VALUE_RECORD || !stored->count || !is_open_scalar(element) ||
        is_subtype(ev, stored->type, base_value(ev, "Real")))
        return;
    if (narrow(guesses, element->guess, stored->type))
        conclude(ev);
    drop_edits(guesses, 0);
}

void infer_subscripted(Evaluator *ev, Value *value, Values subscripts, Value *stored) {
    const Part *part = is_inferring(ev) ? part_or_place(ev, value) : NULL;
    if (is_open_cell(part))
        infer_cell(ev, part, subscripts);
    if (!is_inferring(ev) || !subscripts.count)
        return;
    Guesses *guesses = ev->inference->guesses;
    Subscripts kind = kind_of_subscripts(ev, subscripts, stored);
    if (kind == ALL_CONSTANT && is_tuple(ev, value)) {
        infer_tuple(ev, value, (int)subscripts.items[0]->ir->integer);
        return;
    }
    if (subscripts.items[0]->type == ev->types.symbol && is_constant(subscripts.items[0])) {
        infer_field(ev, value, known_text(ev, subscripts.items[0], "a field's name"));
        return;
    }
    if (!part)
        return;
    int axes = count_axes(ev, subscripts);
    if (axes > IR_MAX_RANK || !use_as_array(ev, part, kind))
        return;
    if (axes > 1)
        fix_count(guesses, part->guess->count, axes);
    else /* it may be a linear index, so anything else overrules it */
        lower_usual(guesses, part->guess->count, indices_in(subscripts.items[0]));
    conclude(ev);
    if (stored && is_element(ev, subscripts) && part->parts.count)
        infer_element(ev, part->parts.items[0], stored);
}

void infer_field(Evaluator *ev, Value *value, Name field) {
    const Part *part = guessed_part(ev, value);
    part = part || !is_named_tuple(ev, value) ? part : source_of(ev, value);
    if (!part)
        return;
    Guesses *guesses = ev->inference->guesses;
    Guess *guess = part->guess;
    if (is_open_scalar(part)) {
        prefer_tuple_around(ev, part, ALL_CONSTANT);
        become_record(guesses, guess);
    }
    if (guess->shape == GUESS_RECORD && guess->is_open && field_position(ev, value, field) < 0)
        add_field(guesses, guess, field);
    conclude(ev);
}

/* A kernel broadcasts over tuples alone, and `getindex.(V, I...)` is about a tuple of arrays. */
void infer_from_broadcast(Evaluator *ev, const Args *function_and_operands) {
    const Values *values = &function_and_operands->values;
    if (!is_inferring(ev) || !ev->inference->guesses->method->kernel)
        return;
    bool takes_arrays = values->items[0] == base_value(ev, "getindex") ||
                        values->items[0] == base_value(ev, "setindex!") ||
                        values->items[0] == base_value(ev, "length") ||
                        values->items[0] == base_value(ev, "size");
    for (int i = 1; i < values->count; i++)
        if ((i == 1 && takes_arrays) || is_array(values->items[i]))
            infer_tuple(ev, values->items[i], 0);
    int longest = 0;
    for (int i = 1; i < values->count; i++)
        if (is_tuple(ev, values->items[i]) && values->items[i]->count > longest)
            longest = values->items[i]->count;
    for (int i = 1; i < values->count; i++)
        if (is_tuple(ev, values->items[i]) && values->items[i]->count > 1)
            infer_tuple(ev, values->items[i], longest);
}
