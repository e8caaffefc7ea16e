#include "eval/inference.h"

#include "eval/calls.h"
#include "eval/definitions.h"
#include "eval/errors.h"
#include "eval/outline.h"
#include "eval/scopes.h"
#include "eval/values.h"

#include <string.h>

enum { MOST_PARTS = 64, DEEPEST_GUESS = 8 };

typedef struct Guess {
    enum { OPEN, FIXED, ARRAY, TUPLE, RECORD, STRUCT } shape;
    Value *type;  /* of a FIXED or STRUCT guess */
    bool is_free; /* no annotation constrains it */
    int rank;
    enum { RANK_ASSUMED, RANK_AT_LEAST, RANK_EXACT } certainty;
    struct Guess *parent;
    LIST(struct Guess *) parts; /* of an array, its element */
    LIST(Name) names;
} Guess;

struct Inference {
    const Method *method;
    int dimensions;
    bool has_guesses;
    Guess root;
    Activation *activation; /* whose parameters `leaves` describes */
    LIST(Guess *) leaves;
    Values arguments;
};

static void constrain(Evaluator *ev, Guess *guess, Value *pattern);

static Guess *add_part(Evaluator *ev, Guess *whole, Name name, Value *pattern) {
    int depth = 0;
    for (const Guess *outer = whole; outer; outer = outer->parent)
        depth++;
    if (depth > DEEPEST_GUESS)
        fail(ev, "the types of the parameters nest too deeply to infer");
    Guess *part = NEW(ev->arena, Guess);
    *part = (Guess){.parent = whole, .is_free = true};
    PUSH(ev->arena, whole->parts, part);
    PUSH(ev->arena, whole->names, name);
    constrain(ev, part, pattern ? pattern : ev->types.any);
    return part;
}

static void reshape(Guess *guess, int shape) {
    guess->shape = shape;
    guess->parts.count = guess->names.count = 0;
}

static void make_array(Evaluator *ev, Guess *guess, Value *element, int rank, int certainty) {
    reshape(guess, ARRAY);
    guess->rank = rank < 1 ? 1 : rank > IR_MAX_RANK ? IR_MAX_RANK : rank;
    guess->certainty = certainty;
    add_part(ev, guess, NULL, element)->is_free = false;
}

static void constrain_tuple(Evaluator *ev, Guess *guess, Value *pattern) {
    reshape(guess, TUPLE);
    for (int i = 0; i < pattern->count; i++) {
        Value *item = pattern->items[i];
        guess->is_free = is_vararg(ev, item);
        guess->type = guess->is_free && item->count ? item->items[0] : NULL;
        for (int k = 0; k < (guess->is_free ? ev->inference->dimensions : 1); k++)
            add_part(ev, guess, NULL, guess->is_free ? guess->type : item);
    }
}

/* They are named as they are used. There is at least one, as a leaf to know the record by. */
static void add_unnamed_fields(Evaluator *ev, Guess *guess, Value *members) {
    while (members->kind == VALUE_TYPE_VARIABLE)
        members = members->items[0];
    guess->type = NULL;
    for (int i = 0; members->kind == VALUE_TYPE && i < members->count; i++) {
        Value *item = members->items[i];
        guess->type = !is_vararg(ev, item) ? item : item->count ? item->items[0] : NULL;
        add_part(ev, guess, NULL, guess->type);
    }
    if (!guess->parts.count)
        add_part(ev, guess, NULL, NULL);
}

static void constrain_struct(Evaluator *ev, Guess *guess, Value *pattern) {
    const Family *family = pattern->family;
    reshape(guess, STRUCT);
    guess->type = pattern;
    for (int i = 0; i < family->fields.count; i++)
        add_part(ev, guess, family->fields.items[i], field_type(ev, pattern, i));
}

static void constrain_array(Evaluator *ev, Guess *guess, Value *pattern) {
    bool has_rank = pattern->count > 1 && is_constant(pattern->items[1]);
    make_array(ev, guess, pattern->count ? pattern->items[0] : NULL,
               has_rank ? (int)pattern->items[1]->ir->integer : ev->inference->dimensions,
               has_rank ? RANK_EXACT : RANK_ASSUMED);
}

static void constrain(Evaluator *ev, Guess *guess, Value *pattern) {
    const Types *types = &ev->types;
    Value *number =
        ev->inference->method->kernel ? ev->inference->method->kernel->number_type : NULL;
    number = number ? number : types->scalars[IR_F64];
    while (is_type(pattern) && (pattern->kind != VALUE_TYPE ||
                                (pattern->family == types->union_of->family && pattern->count)))
        pattern = pattern->items[pattern->kind == VALUE_WHERE];
    guess->is_free = pattern == types->any || !is_type(pattern);
    guess->shape = FIXED;
    guess->type = pattern;
    if (guess->is_free || (pattern != number && is_subtype(ev, number, pattern))) {
        guess->shape = OPEN;
        guess->type = number;
    } else if (is_subtype(ev, types->scalars[IR_I64], pattern)) {
        guess->type = types->scalars[IR_I64];
    } else if (is_subtype(ev, types->scalars[IR_STRING], pattern)) {
        guess->type = types->scalars[IR_STRING];
    } else if (pattern->family == types->array->family ||
               pattern->family == types->abstract_array->family) {
        constrain_array(ev, guess, pattern);
    } else if (pattern->family == types->tuple->family) {
        constrain_tuple(ev, guess, pattern);
    } else if (pattern->family == types->named_tuple->family) {
        reshape(guess, RECORD);
        guess->is_free = !pattern->count || !is_tuple(ev, pattern->items[0]);
        for (int i = 0; !guess->is_free && i < pattern->items[0]->count; i++) {
            const Value *items = pattern->count > 1 ? pattern->items[1] : NULL;
            bool is_typed =
                items && items->kind == VALUE_TYPE && items->count == pattern->items[0]->count;
            add_part(ev, guess, known_text(ev, pattern->items[0]->items[i], "a field's name"),
                     is_typed && !is_vararg(ev, items->items[i]) ? items->items[i] : NULL);
        }
        if (guess->is_free)
            add_unnamed_fields(ev, guess, pattern->count > 1 ? pattern->items[1] : types->tuple);
    } else if (pattern->family->is_struct) {
        constrain_struct(ev, guess, pattern);
    }
    ev->inference->has_guesses |=
        guess->shape == OPEN || (guess->shape == ARRAY && guess->certainty != RANK_EXACT);
}

Inference *inference_new(Evaluator *ev, const Method *method, int dimensions) {
    Inference *inference = ev->inference = NEW(ev->arena, Inference);
    *inference = (Inference){.method = method, .dimensions = dimensions ? dimensions : 1};
    for (int i = 0; i < method->parameters.count; i++) {
        const Parameter *parameter = &method->parameters.items[i];
        Name name = parameter->target && parameter->target->kind == NODE_NAME
                        ? parameter->target->name
                        : "unused";
        if (!parameter->is_splat)
            add_part(ev, &inference->root, name, parameter->type);
    }
    return inference;
}

static Value *new_leaf(Evaluator *ev, Guess *guess, Value *type, IrType ir, const char *name) {
    PUSH(ev->arena, ev->inference->leaves, guess);
    return make_leaf(ev, type, add_parameter(ev, ir, name, NULL));
}

static _Noreturn void fail_to_infer(Evaluator *ev, const char *name, Value *type) {
    fail(ev,
         "C cannot pass `%s`, of the type `%s`; annotate it with a concrete type, such as "
         "`%s::Data.Number`",
         name, spell(ev, type), name);
}

/* The library knows how an array of this element is stored. */
static Value *realize_array(Evaluator *ev, Guess *guess, const char *name) {
    Value *element = guess->parts.items[0]->type;
    if (!element ||
        (element->family->is_struct && element->count < element->family->variables.count))
        fail_to_infer(ev, name, element ? element : ev->types.array);
    if (element->family->is_abstract)
        fail(ev,
             "C cannot pass `%s` unless its elements' type is known; for cells, write for instance "
             "`%s::Array{SVector{3,Float64},2}`",
             name, name);
    Value *type = array_type(ev, element, guess->rank),
          *storage = CALL_BASE(ev, "_storage_type", type);
    IrType ir = {storage->items[0]->family->scalar, (int)storage->items[1]->ir->integer};
    if (ir.rank > IR_MAX_RANK)
        fail_to_infer(ev, name, type);
    return new_leaf(ev, guess, type, ir, name);
}

static Value *realize_struct(Evaluator *ev, const Guess *guess, Value **parts, const char *name) {
    Family *family = guess->type->family;
    Solution solution = {0};
    Value **parameters = NEW_ARRAY(ev->arena, Value *, family->variables.count);
    for (int i = 0; i < family->fields.count; i++)
        matches(ev, type_of(ev, parts[i]), family->field_types.items[i], &solution);
    for (int i = 0; i < family->variables.count; i++) {
        bool is_given =
            i < guess->type->count && guess->type->items[i]->kind != VALUE_TYPE_VARIABLE;
        parameters[i] =
            is_given ? guess->type->items[i] : solved(&solution, family->variables.items[i]);
        if (!parameters[i])
            fail_to_infer(ev, name, guess->type);
    }
    return make_struct(ev, make_type(ev, family, parameters, family->variables.count), parts);
}

static Value *realize(Evaluator *ev, Guess *guess, const char *name) {
    if (guess->shape == ARRAY)
        return realize_array(ev, guess, name);
    if (guess->shape == OPEN || guess->shape == FIXED) {
        IrScalar scalar = guess->type->family->scalar;
        if (guess->type == ev->types.nothing)
            return ev->nothing;
        if (scalar > IR_STRING || guess->type == ev->types.symbol)
            fail_to_infer(ev, name, guess->type);
        return new_leaf(ev, guess, guess->type, (IrType){scalar, 0}, name);
    }
    Value **parts = NEW_ARRAY(ev->arena, Value *, guess->parts.count);
    Value *record = NULL;
    for (int i = 0; i < guess->parts.count; i++) {
        Name field = guess->names.items[i];
        parts[i] = realize(ev, guess->parts.items[i],
                           field ? format_text(ev->arena, "%s_%s", name, field)
                                 : format_text(ev->arena, "%s_%d", name, i + 1));
        if (guess->shape != RECORD)
            continue;
        field = field ? field : intern(ev->workspace, format_text(ev->arena, "unused_%d", i + 1));
        record = with_field(ev, record, field, parts[i]);
    }
    if (guess->shape == STRUCT)
        return realize_struct(ev, guess, parts, name);
    return record ? record : make_tuple(ev, parts, guess->parts.count);
}

Args guessed_arguments(Evaluator *ev, Inference *inference) {
    ev->inference = inference;
    inference->activation = ev->place.activation;
    inference->leaves.count = 0;
    for (int i = 0; i < ev->place.activation->function->params.count; i++)
        PUSH(ev->arena, inference->leaves, NULL);
    inference->arguments = (Values){0};
    for (int i = 0; i < inference->root.parts.count; i++)
        PUSH(ev->arena, inference->arguments,
             realize(ev, inference->root.parts.items[i], inference->root.names.items[i]));
    return (Args){.values = inference->arguments};
}

bool has_guesses(const Inference *inference) {
    return inference->has_guesses;
}

const char *guessed_signature(Evaluator *ev, const Inference *inference) {
    Text text = {.arena = ev->arena};
    text_printf(&text, "%s(", inference->method->name);
    for (int i = 0; i < inference->arguments.count; i++)
        text_printf(&text, "%s%s::%s", i ? ", " : "", inference->root.names.items[i],
                    spell(ev, type_of(ev, inference->arguments.items[i])));
    text_add(&text, ")");
    return text_string(&text);
}

/* Follows a parameter out through the calls that passed it on. */
static Guess *guess_of_leaf(const Evaluator *ev, const IrValue *leaf) {
    if (leaf->op == IR_RESULT && leaf->anchor->kind == IR_LOAD) {
        const Guess *array = guess_of_leaf(ev, leaf->anchor->operands.items[0]);
        return array && array->shape == ARRAY ? array->parts.items[0] : NULL;
    }
    const Activation *activation = ev->place.activation;
    for (; activation && leaf && leaf->op == IR_PARAM && leaf->integer >= 0;
         activation = activation->caller) {
        if (activation == ev->inference->activation)
            return leaf->integer < ev->inference->leaves.count
                       ? ev->inference->leaves.items[leaf->integer]
                       : NULL;
        leaf = leaf->integer < activation->arguments.count
                   ? activation->arguments.items[leaf->integer]
                   : NULL;
    }
    return NULL;
}

static Guess *guess_of(const Evaluator *ev, const Value *value) {
    if (!ev->inference)
        return NULL;
    if (value->kind == VALUE_LEAF)
        return guess_of_leaf(ev, value->ir);
    const Guess *first =
        value->kind == VALUE_RECORD && value->count ? guess_of(ev, value->items[0]) : NULL;
    Guess *whole = first ? first->parent : NULL;
    bool is_whole = whole && whole->parent && whole->shape != ARRAY &&
                    whole->parts.count == value->count && whole->parts.items[0] == first;
    return is_whole ? whole : NULL;
}

static bool is_open(const Guess *guess) {
    return guess && guess->shape == OPEN;
}

static bool can_be_anything(const Guess *guess) {
    return is_open(guess) && guess->is_free;
}

static _Noreturn void fix(Evaluator *ev, Guess *guess, IrScalar scalar) {
    guess->shape = FIXED;
    guess->type = ev->types.scalars[scalar];
    unwind(ev, REFINED);
}

static void make_integer(Evaluator *ev, const IrValue *value, int depth) {
    enum { DEEPEST = 6 };
    if (!ir_is(value->type, IR_FLOAT) || value->op == IR_DIV || depth > DEEPEST)
        return;
    Guess *guess = guess_of_leaf(ev, value);
    if (is_open(guess))
        fix(ev, guess, IR_I64);
    for (int i = 0;
         i < value->count && (!(ir_ops[value->op].flags & IR_LIBM) || value->op == IR_FMOD); i++)
        make_integer(ev, value->operands[i], depth + 1);
}

void infer_integer(Evaluator *ev, Value *value) {
    if (ev->inference && value->kind == VALUE_LEAF)
        make_integer(ev, value->ir, 0);
}

void infer_bool(Evaluator *ev, Value *value) {
    Guess *guess = guess_of(ev, value);
    if (is_open(guess))
        fix(ev, guess, IR_BOOL);
}

void infer_array(Evaluator *ev, Value *value, int least_rank) {
    Guess *guess = guess_of(ev, value);
    int rank = ev->inference && ev->inference->dimensions > least_rank ? ev->inference->dimensions
                                                                       : least_rank;
    if (!can_be_anything(guess))
        return;
    make_array(ev, guess, NULL, rank, RANK_ASSUMED);
    unwind(ev, REFINED);
}

void infer_tuple(Evaluator *ev, Value *value, int length) {
    Guess *guess = guess_of(ev, value);
    bool is_short = guess && guess->shape == TUPLE && guess->is_free && guess->parts.count < length;
    if (!(is_short || can_be_anything(guess)) || length > MOST_PARTS)
        return;
    if (!is_short) {
        reshape(guess, TUPLE);
        guess->type = NULL;
    }
    while (guess->parts.count < (length ? length : ev->inference->dimensions))
        add_part(ev, guess, NULL, guess->type);
    unwind(ev, REFINED);
}

/* One subscript may be a linear index, so more of them overrule it. */
static void infer_rank(Evaluator *ev, Guess *guess, int count) {
    if (guess->certainty == RANK_EXACT || count > IR_MAX_RANK || count < 1 ||
        (count == 1 && guess->certainty == RANK_AT_LEAST))
        return;
    bool changes = guess->rank != count;
    guess->rank = count;
    guess->certainty = count > 1 ? RANK_EXACT : RANK_AT_LEAST;
    if (changes)
        unwind(ev, REFINED);
}

void infer_subscripted(Evaluator *ev, Value *value, Values subscripts, const Value *stored) {
    Guess *guess = guess_of(ev, value);
    if (!guess)
        return;
    int count = 0;
    for (int i = 0; i < subscripts.count; i++)
        count += (int)CALL_BASE(ev, "_axis_count", subscripts.items[i])->ir->integer;
    bool is_fixed = subscripts.count == 1 && !stored && is_constant(subscripts.items[0]) &&
                    is_number(ev, subscripts.items[0], IR_INTEGER) &&
                    subscripts.items[0]->ir->integer >= 1 &&
                    subscripts.items[0]->ir->integer <= MOST_PARTS;
    if (is_fixed)
        infer_tuple(ev, value, (int)subscripts.items[0]->ir->integer);
    if (guess->shape == ARRAY)
        infer_rank(ev, guess, count);
    if (can_be_anything(guess) ||
        (guess->shape == TUPLE && guess->is_free && !guess->type && (stored || count > 1))) {
        make_array(ev, guess, NULL, count, count > 1 ? RANK_EXACT : RANK_AT_LEAST);
        unwind(ev, REFINED);
    }
}

void infer_field(Evaluator *ev, Value *value, Name field) {
    Guess *guess = guess_of(ev, value);
    if (!can_be_anything(guess) &&
        !(guess && guess->shape == RECORD && guess->is_free && guess->parts.count < MOST_PARTS))
        return;
    if (guess->shape != RECORD) {
        reshape(guess, RECORD);
        guess->type = NULL;
    }
    int unnamed = 0;
    while (unnamed < guess->names.count && guess->names.items[unnamed])
        unnamed++;
    if (unnamed == guess->names.count)
        add_part(ev, guess, NULL, guess->type);
    guess->names.items[unnamed] = field;
    unwind(ev, REFINED);
}

/* An open argument takes the type that a method of the callee asks for. */
static void adopt_signature(Evaluator *ev, const Method *method, const Args *args) {
    if (method->state != SIGNATURE_READY || method->parameters.count != args->values.count)
        return;
    for (int i = 0; i < args->values.count; i++) {
        Value *wanted = method->parameters.items[i].type;
        Guess *guess = guess_of(ev, args->values.items[i]);
        if (!is_open(guess) || is_vararg(ev, wanted) || is_subtype(ev, guess->type, wanted))
            continue;
        if (is_subtype(ev, ev->types.scalars[IR_I64], wanted))
            fix(ev, guess, IR_I64);
        if (!guess->is_free)
            continue;
        constrain(ev, guess, wanted);
        unwind(ev, REFINED);
    }
}

void infer_from_failed_call(Evaluator *ev, Value *callee, const Args *args) {
    static const char *const logic[] = {"!", "&", "|", "ifelse"};
    if (!ev->inference || callee->kind != VALUE_FUNCTION)
        return;
    const Function *function = callee->function;
    for (int i = 0; i < function->methods.count; i++)
        if (!function->methods.items[i]->span.source->is_stdlib)
            adopt_signature(ev, function->methods.items[i], args);
    for (int i = 0; i < args->values.count; i++) {
        for (int k = 0; k < COUNT_OF(logic); k++)
            if (!strcmp(function->name, logic[k]))
                infer_bool(ev, args->values.items[i]);
        infer_integer(ev, args->values.items[i]);
    }
}
