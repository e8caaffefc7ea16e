#include "eval/guesses.h"

#include "eval/calls.h"
#include "eval/definitions.h"
#include "eval/errors.h"
#include "eval/expressions.h"
#include "eval/modules.h"
#include "eval/values.h"

#include <string.h>

enum { DEEPEST_GUESS = 8 };

Guess *edit(Guesses *guesses, Guess *guess) {
    PUSH(guesses->ev->arena, guesses->edits, ((GuessEdit){guess, *guess}));
    return guess;
}

void drop_edits(Guesses *guesses, int kept) {
    while (guesses->edits.count > kept) {
        const GuessEdit *last = &guesses->edits.items[--guesses->edits.count];
        *last->guess = last->before;
    }
}

static Guess *reshape(Guesses *guesses, Guess *guess, Shape shape, Value *type) {
    *guess = (Guess){shape, type, .depth = edit(guesses, guess)->depth};
    return guess;
}

static bool is_variable(const Value *pattern) {
    return pattern && pattern->kind == VALUE_TYPE_VARIABLE && pattern->name;
}

static Guess *shared_guess(const Guesses *guesses, const Value *pattern, bool is_count) {
    Guess *guess = is_variable(pattern) ? map_get(&guesses->shared, pattern) : NULL;
    return guess && (guess->shape == GUESS_COUNT) == is_count ? guess : NULL;
}

static void share(Guesses *guesses, const Value *pattern, Guess *guess) {
    if (is_variable(pattern))
        map_put(guesses->ev->arena, &guesses->shared, pattern, guess);
}

/* `pattern` may be NULL for any type. */
static Guess *guess_new(Guesses *guesses, const Guess *whole, Value *pattern) {
    Guess *guess = shared_guess(guesses, pattern, false);
    if (guess)
        return guess;
    guess = NEW(guesses->ev->arena, Guess);
    *guess = (Guess){GUESS_SCALAR, guesses->number, true, .depth = whole ? whole->depth + 1 : 0};
    if (guess->depth > DEEPEST_GUESS)
        fail(guesses->ev, "the types of the parameters nest too deeply to infer");
    if (pattern && !narrow(guesses, guess, pattern))
        reshape(guesses, guess, GUESS_UNKNOWN, pattern);
    return guess;
}

/* A kernel with one index runs over particles or an edge, so its tuples suit the grid. */
int usual_length(const Guesses *guesses) {
    return guesses->indices > 1 ? guesses->indices : guesses->dimensions;
}

int count_of(const Guess *count) {
    return count->is_open && count->usual > count->least ? count->usual : count->least;
}

bool fix_count(Guesses *guesses, Guess *count, int64_t value) {
    if (!count->is_open || value < 0 || value > MOST_GUESSED_ITEMS)
        return count_of(count) == value;
    edit(guesses, count)->is_open = false;
    count->least = (int)value;
    return true;
}

Guess *count_new(Guesses *guesses, int usual) {
    Guess count = {GUESS_COUNT, .is_open = true, .least = 1, .usual = usual};
    return arena_copy(guesses->ev->arena, &count, sizeof count);
}

/* A count that is new takes the place of its variable's, and one with a past takes its value. */
static bool narrow_count(Guesses *guesses, Guess *whole, const Value *pattern, bool is_new) {
    Guess *shared = shared_guess(guesses, pattern, true);
    if (shared && is_new)
        whole->count = shared;
    else if (shared && shared != whole->count)
        return fix_count(guesses, whole->count, count_of(shared));
    else if (pattern && is_constant(pattern))
        return fix_count(guesses, whole->count, pattern->ir->integer);
    share(guesses, pattern, whole->count);
    return true;
}

void become_scalar(Guesses *guesses, Guess *guess, Value *type) {
    reshape(guesses, guess, GUESS_SCALAR, type);
}

void become_array(Guesses *guesses, Guess *guess, Subscripts subscripts) {
    reshape(guesses, guess, GUESS_ARRAY, NULL)->subscripts = subscripts;
    guess->count = count_new(guesses, guesses->dimensions);
    guess->each = guess_new(guesses, guess, NULL);
}

void become_tuple(Guesses *guesses, Guess *guess, int usual) {
    reshape(guesses, guess, GUESS_TUPLE, NULL)->count = count_new(guesses, usual);
}

void become_record(Guesses *guesses, Guess *guess) {
    reshape(guesses, guess, GUESS_RECORD, NULL)->is_open = true;
}

void become_cell(Guesses *guesses, Guess *guess) {
    reshape(guesses, guess, GUESS_CELL, NULL)->count = count_new(guesses, 1);
    guess->each = guess_new(guesses, guess, NULL);
    for (int axis = 0; axis < IR_MAX_RANK; axis++)
        PUSH(guesses->ev->arena, guess->parts, count_new(guesses, 1));
}

static void add_part(Guesses *guesses, Guess *whole, Name name, Value *pattern) {
    Guess *part = guess_new(guesses, whole, pattern);
    edit(guesses, whole);
    PUSH(guesses->ev->arena, whole->parts, part);
    PUSH(guesses->ev->arena, whole->names, name);
}

/* The fields are sorted, so that their order in C does not depend on the order of their uses. */
void add_field(Guesses *guesses, Guess *record, Name name) {
    Guess old = *record;
    int count = old.parts.count - (old.parts.count && !old.names.items[old.parts.count - 1]);
    int position = 0;
    while (position < count && old.names.items[position] &&
           strcmp(old.names.items[position], name) < 0)
        position++;
    become_record(guesses, record);
    record->rest = old.rest;
    for (int i = 0; i <= count; i++) {
        if (i == position)
            add_part(guesses, record, name, old.rest);
        if (i < count) {
            PUSH(guesses->ev->arena, record->parts, old.parts.items[i]);
            PUSH(guesses->ev->arena, record->names, old.names.items[i]);
        }
    }
}

Guess *item_of(Guesses *guesses, Guess *tuple, int position) {
    while (position >= tuple->parts.count && !tuple->each) {
        int edits = guesses->edits.count;
        Guess *item = guess_new(guesses, tuple, tuple->rest);
        guesses->edits.count = edits; /* it is as if the item had always been there */
        PUSH(guesses->ev->arena, tuple->parts, item);
    }
    return position < tuple->parts.count ? tuple->parts.items[position] : tuple->each;
}

static Value *parameter_of(const Value *type, int position) {
    return position < type->count ? type->items[position] : NULL;
}

static bool narrow_array(Guesses *guesses, Guess *guess, Value *pattern) {
    Value *element = parameter_of(pattern, 0);
    bool is_new = guess->shape == GUESS_SCALAR;
    if (is_new) {
        become_array(guesses, guess, ONLY_FOR_ARRAYS);
        guess->each = guess_new(guesses, guess, element);
    }
    return guess->shape == GUESS_ARRAY &&
           narrow_count(guesses, guess, parameter_of(pattern, 1), is_new) &&
           (is_new || !element || narrow(guesses, guess->each, element));
}

static bool narrow_tuple(Guesses *guesses, Guess *guess, Value *pattern) {
    Value *last = pattern->count ? pattern->items[pattern->count - 1] : NULL;
    Value *vararg = last && is_vararg(guesses->ev, last) ? last : NULL;
    Value *rest = vararg ? parameter_of(vararg, 0) : NULL;
    int listed = pattern->count - !!vararg;
    bool is_new = guess->shape == GUESS_SCALAR ||
                  (guess->shape == GUESS_ARRAY && guess->subscripts != ONLY_FOR_ARRAYS);
    if (is_new) {
        become_tuple(guesses, guess, usual_length(guesses));
        for (int i = 0; i < listed; i++)
            add_part(guesses, guess, NULL, pattern->items[i]);
        guess->count->least = listed ? listed : 1;
        guess->rest = vararg ? rest : last;
        guess->each = is_variable(rest) ? guess_new(guesses, guess, rest) : NULL;
    }
    if (guess->shape != GUESS_TUPLE || (!vararg && !fix_count(guesses, guess->count, listed)) ||
        (vararg && !listed && !narrow_count(guesses, guess, parameter_of(vararg, 1), is_new)))
        return false;
    for (int i = 0; !is_new && i < count_of(guess->count); i++) {
        Value *item = i < listed ? pattern->items[i] : rest;
        if (item && !narrow(guesses, item_of(guesses, guess, i), item))
            return false;
    }
    return true;
}

static bool narrow_record(Guesses *guesses, Guess *guess, Value *pattern) {
    Evaluator *ev = guesses->ev;
    const Value *names = parameter_of(pattern, 0);
    if (guess->shape != GUESS_SCALAR && !(guess->shape == GUESS_RECORD && guess->is_open))
        return false;
    become_record(guesses, guess);
    guess->is_open = !names || !is_tuple(ev, names);
    Guess *items = guess_new(guesses, guess, parameter_of(pattern, 1));
    if (items->shape != GUESS_TUPLE)
        become_tuple(guesses, items, 0);
    if (!guess->is_open && !fix_count(guesses, items->count, names->count))
        return false;
    guess->rest = items->rest;
    for (int i = 0; i < items->count->least; i++) { /* one at least, to know the record by */
        add_part(guesses, guess,
                 guess->is_open ? NULL : known_text(ev, names->items[i], "a field's name"), NULL);
        guess->parts.items[i] = item_of(guesses, items, i);
    }
    return true;
}

Solution fresh_variables(Evaluator *ev, const Values *variables) {
    Solution twins = {0};
    for (int i = 0; i < variables->count; i++) {
        Value *variable = variables->items[i];
        Value *twin =
            make_type_variable(ev, variable->name, substitute(ev, variable->items[0], &twins));
        PUSH(ev->arena, twins, variable);
        PUSH(ev->arena, twins, twin);
    }
    return twins;
}

bool is_any_cell(const Family *family) {
    return !strcmp(family->name, "AnyCell") && family->super &&
           !strcmp(family->super->family->name, "StaticArray");
}

static bool may_become_struct(Evaluator *ev, const Guess *guess, const Family *family) {
    switch (guess->shape) {
    case GUESS_RECORD: return guess->is_open;
    case GUESS_CELL: return guess->parts.items[0]->is_open && is_any_cell(family);
    case GUESS_ARRAY:
        return count_of(guess->count) == 1 && family == base_value(ev, "LinRange")->family;
    default: return guess->shape == GUESS_SCALAR;
    }
}

static bool narrow_struct(Guesses *guesses, Guess *guess, Value *pattern) {
    Evaluator *ev = guesses->ev;
    Family *family = pattern->family;
    if (!may_become_struct(ev, guess, family))
        return false;
    Solution twins = fresh_variables(ev, &family->variables);
    Value **parameters = NEW_ARRAY(ev->arena, Value *, family->variables.count);
    for (int i = 0; i < family->variables.count; i++) {
        Value *given = parameter_of(pattern, i);
        parameters[i] = given ? given : solved(&twins, family->variables.items[i]);
        if (given && given->kind == VALUE_TYPE_VARIABLE && !given->name)
            parameters[i] = make_type_variable(ev, family->variables.items[i]->name, *given->items);
    }
    reshape(guesses, guess, GUESS_STRUCT,
            make_type(ev, family, parameters, family->variables.count));
    for (int i = 0; i < family->fields.count; i++)
        add_part(guesses, guess, family->fields.items[i], field_type(ev, guess->type, i));
    return true;
}

/* Loading the library runs code, which must not be taken for a use while edits are pending. */
static Family *cell_family(Evaluator *ev, const char *name) {
    struct Inference *inference = ev->inference;
    ev->inference = NULL;
    Module *module = load_stdlib_module(ev, "StaticArrays.stc");
    ev->inference = inference;
    return read_member(ev, module, intern(ev->workspace, name))->family;
}

static bool is_cell_family(Evaluator *ev, const Family *family) {
    return (!strcmp(family->name, "StaticArray") || !strcmp(family->name, "SArray")) &&
           family == cell_family(ev, family->name);
}

static bool narrow_cell(Guesses *guesses, Guess *guess, const Value *pattern) {
    const Value *size = parameter_of(pattern, 0);
    Value *element = parameter_of(pattern, 1);
    if (guess->shape == GUESS_SCALAR) {
        become_cell(guesses, guess);
        guess->each = guess_new(guesses, guess, element);
    }
    bool is_sized = size && size->kind == VALUE_TYPE && size->count <= IR_MAX_RANK;
    bool holds =
        guess->shape == GUESS_CELL && (!is_sized || fix_count(guesses, guess->count, size->count));
    for (int i = 0; holds && is_sized && i < size->count; i++)
        holds = !is_constant(size->items[i]) ||
                fix_count(guesses, guess->parts.items[i], size->items[i]->ir->integer);
    return holds && (!element || narrow(guesses, guess->each, element));
}

int cell_length(const Guess *cell) {
    int64_t length = 1;
    for (int axis = 0; axis < count_of(cell->count); axis++)
        length *= count_of(cell->parts.items[axis]);
    return length < MOST_TUPLE_ITEMS ? (int)length : MOST_TUPLE_ITEMS;
}

static Value *cell_type(Guesses *guesses, const Guess *guess) {
    Evaluator *ev = guesses->ev;
    Values extents = {0};
    for (int axis = 0; axis < count_of(guess->count); axis++)
        PUSH(ev->arena, extents, make_int(ev, count_of(guess->parts.items[axis])));
    Value *parameters[] = {make_type(ev, ev->types.tuple->family, extents.items, extents.count),
                           guessed_type(guesses, guess->each), make_int(ev, extents.count),
                           make_int(ev, cell_length(guess))};
    return make_type(ev, cell_family(ev, "SArray"), parameters, COUNT_OF(parameters));
}

/* `nothing` comes last, as a parameter is there to be used. */
static bool narrow_to_member(Guesses *guesses, Guess *guess, Value *pattern) {
    for (int i = 0; i < 2 * pattern->count; i++) {
        Value *member = pattern->items[i % pattern->count];
        int kept = guesses->edits.count;
        if ((member == guesses->ev->types.nothing) == (i >= pattern->count) &&
            narrow(guesses, guess, member))
            return true;
        drop_edits(guesses, kept);
    }
    return false;
}

static bool narrow_scalar(Guesses *guesses, Guess *guess, Value *pattern) {
    static const IrScalar usual[] = {IR_I64, IR_F64, IR_BOOL, IR_U64, IR_STRING};
    Evaluator *ev = guesses->ev;
    if (guess->shape != GUESS_SCALAR || !guess->is_open)
        return false;
    Value *type = pattern->family->scalar <= IR_STRING ? pattern : NULL;
    for (int i = 0; !type && i < COUNT_OF(usual); i++)
        if (is_subtype(ev, ev->types.scalars[usual[i]], pattern))
            type = ev->types.scalars[usual[i]];
    if (type && type != ev->types.symbol)
        become_scalar(guesses, guess, type);
    return !guess->is_open;
}

/* Of a type that has a single value, or whose values are types. */
static bool narrow_to_constant(Guesses *guesses, Guess *guess, Value *pattern) {
    Evaluator *ev = guesses->ev;
    bool is_nothing = pattern == ev->types.nothing;
    Value *value = is_nothing ? ev->nothing : parameter_of(pattern, 0);
    if (guess->shape != GUESS_SCALAR || !guess->is_open || !value)
        return false;
    bool is_open = value->kind == VALUE_TYPE_VARIABLE;
    reshape(guesses, guess, is_open ? GUESS_TYPE : GUESS_CONSTANT, value);
    guess->each = is_open ? guess_new(guesses, guess, value) : NULL;
    return true;
}

static bool narrow_to_variable(Guesses *guesses, Guess *guess, Value *variable) {
    Guess *shared = shared_guess(guesses, variable, false);
    if (shared)
        return shared == guess || narrow(guesses, guess, guessed_type(guesses, shared));
    share(guesses, variable, guess);
    return narrow(guesses, guess, variable->items[0]);
}

bool narrow(Guesses *guesses, Guess *guess, Value *pattern) {
    Evaluator *ev = guesses->ev;
    const Types *types = &ev->types;
    if (pattern->kind == VALUE_WHERE) {
        Solution twin = fresh_variables(ev, &(Values){pattern->items, 1, 1});
        return narrow(guesses, guess, substitute(ev, pattern->items[1], &twin));
    }
    if (pattern->kind == VALUE_TYPE_VARIABLE)
        return narrow_to_variable(guesses, guess, pattern);
    if (pattern->kind != VALUE_TYPE)
        return false;
    const Family *family = pattern->family;
    if (pattern == guess->type && guess->shape == GUESS_SCALAR)
        become_scalar(guesses, guess, pattern);
    if (family == types->array->family || family == types->abstract_array->family)
        return narrow_array(guesses, guess, pattern) ||
               is_subtype(ev, guessed_type(guesses, guess), pattern);
    if (family == types->tuple->family)
        return narrow_tuple(guesses, guess, pattern);
    if (is_subtype(ev, guessed_type(guesses, guess), pattern))
        return true;
    if (family == base_value(ev, "AbstractRange")->family) /* most are a grid's coordinates */
        return narrow_struct(
            guesses, guess,
            make_type(ev, base_value(ev, "LinRange")->family, pattern->items, pattern->count));
    if (is_cell_family(ev, family))
        return narrow_cell(guesses, guess, pattern);
    if (family == types->named_tuple->family)
        return narrow_record(guesses, guess, pattern);
    if (family->is_struct)
        return narrow_struct(guesses, guess, pattern);
    if (pattern == types->nothing || family == types->type->family ||
        family == types->function_type->family)
        return narrow_to_constant(guesses, guess, pattern);
    return narrow_scalar(guesses, guess, pattern) ||
           (family == types->union_of->family && narrow_to_member(guesses, guess, pattern));
}

static Value *struct_type(Guesses *guesses, const Value *pattern) {
    Evaluator *ev = guesses->ev;
    Value **parameters = NEW_ARRAY(ev->arena, Value *, pattern->count);
    for (int i = 0; i < pattern->count; i++) {
        Guess *guess =
            is_variable(pattern->items[i]) ? map_get(&guesses->shared, pattern->items[i]) : NULL;
        parameters[i] = guess ? guessed_type(guesses, guess) : pattern->items[i];
    }
    return make_type(ev, pattern->family, parameters, pattern->count);
}

static Value *record_type(Guesses *guesses, const Guess *guess) {
    Evaluator *ev = guesses->ev;
    Values names = {0}, types = {0};
    for (int i = 0; i < guess->parts.count; i++) {
        Name name = guess->names.items[i];
        PUSH(ev->arena, names,
             make_symbol(ev, name ? name : format_text(ev->arena, "unused%d", i + 1)));
        PUSH(ev->arena, types, guessed_type(guesses, guess->parts.items[i]));
    }
    Value *parameters[] = {make_tuple(ev, names.items, names.count),
                           make_type(ev, ev->types.tuple->family, types.items, types.count)};
    return make_type(ev, ev->types.named_tuple->family, parameters, 2);
}

Value *guessed_type(Guesses *guesses, Guess *guess) {
    Evaluator *ev = guesses->ev;
    Values items = {0};
    tick(ev);
    switch (guess->shape) {
    case GUESS_COUNT: return make_int(ev, count_of(guess));
    case GUESS_CONSTANT: return type_of(ev, guess->type);
    case GUESS_TYPE: return type_of(ev, guessed_type(guesses, guess->each));
    case GUESS_STRUCT: return struct_type(guesses, guess->type);
    case GUESS_CELL: return cell_type(guesses, guess);
    case GUESS_RECORD: return record_type(guesses, guess);
    case GUESS_ARRAY:
        return array_type(ev, guessed_type(guesses, guess->each), count_of(guess->count));
    case GUESS_TUPLE:
        for (int i = 0; i < count_of(guess->count); i++) {
            Value *item = guessed_type(guesses, item_of(guesses, guess, i));
            PUSH(ev->arena, items, item);
        }
        return make_type(ev, ev->types.tuple->family, items.items, items.count);
    default: return guess->type;
    }
}

const Parameter *guessed_parameter(const Guesses *guesses, int position) {
    const Method *method = guesses->method;
    return position < method->parameters.count
               ? &method->parameters.items[position]
               : &method->keywords.items[position - method->parameters.count];
}

static Value *pattern_of(Guesses *guesses, int position) {
    Evaluator *ev = guesses->ev;
    Value *type = guessed_parameter(guesses, position)->type;
    return is_vararg(ev, type) ? make_type(ev, ev->types.tuple->family, &type, 1) : type;
}

bool keep_edits(Guesses *guesses) {
    Solution solution = {0};
    for (int i = 0; i < guesses->roots.count; i++) {
        Value *pattern = pattern_of(guesses, i);
        if (pattern != guesses->ev->types.any &&
            !matches(guesses->ev, guessed_type(guesses, guesses->roots.items[i]), pattern,
                     &solution)) {
            drop_edits(guesses, 0);
            return false;
        }
    }
    guesses->edits.count = 0;
    return true;
}

/* A default that C could not pass, such as a function, is the only value to be had. */
static void take_default(Guesses *guesses, Guess *guess, Node *fallback) {
    Evaluator *ev = guesses->ev;
    Value *value = ev->nothing;
    Scope *outer = ev->place.scope;
    Checkpoint start = checkpoint(ev);
    ev->place.scope = guesses->method->scope;
    attempt(ev, eval_task(fallback), &value);
    ev->place.scope = outer;
    go_back(ev, &start);
    bool is_passable = value->kind == VALUE_LEAF ? ir_is(value->ir->type, IR_PLAIN) : value->count;
    if (value->kind == VALUE_FUNCTION || is_type(value) ||
        (!is_passable && value->type && value != ev->nothing && is_static(value)))
        reshape(guesses, guess, GUESS_CONSTANT, value);
    else if (is_tuple(ev, value) && guess->shape == GUESS_SCALAR) {
        become_tuple(guesses, guess, 0);
        fix_count(guesses, guess->count, value->count);
    }
    keep_edits(guesses);
}

Guesses *guesses_new(Evaluator *ev, const Method *method) {
    const Kernel *kernel = method->kernel;
    Value *number = kernel ? kernel->number_type : ev->number_type;
    int dimensions = kernel ? kernel->dimensions : ev->dimensions;
    int indices = kernel ? kernel->rank : dimensions ? dimensions : 1;
    Guesses *guesses = NEW(ev->arena, Guesses);
    *guesses = (Guesses){ev, method, number ? number : ev->types.scalars[IR_F64], indices,
                         .dimensions = dimensions > indices ? dimensions : indices};
    int count = method->parameters.count + (kernel ? method->keywords.count : 0);
    for (int i = 0; i < count; i++) {
        const Parameter *parameter = guessed_parameter(guesses, i);
        if (i >= method->parameters.count && parameter->is_splat)
            break;
        Guess *root = guess_new(guesses, NULL, pattern_of(guesses, i));
        if (parameter->is_splat && !kernel && root->count)
            fix_count(guesses, root->count, 0);
        PUSH(ev->arena, guesses->roots, root);
    }
    guesses->edits.count = 0;
    for (int i = 0; i < guesses->roots.count; i++)
        if (guessed_parameter(guesses, i)->fallback)
            take_default(guesses, guesses->roots.items[i], guessed_parameter(guesses, i)->fallback);
    return guesses;
}
