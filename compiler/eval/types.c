#include "eval/types.h"

#include "eval/errors.h"
#include "eval/scopes.h"
#include "eval/values.h"

#include <inttypes.h>
#include <string.h>

Family *family_new(Evaluator *ev, Name name, Value *super) {
    Family *family = NEW(ev->arena, Family);
    *family = (Family){.name = name, .super = super, .scalar = IR_SCALAR_COUNT};
    return family;
}

static bool same_type(const void *item, const void *key) {
    const Value *a = item, *b = key;
    if (a->family != b->family || a->count != b->count)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!same_value(a->items[i], b->items[i]))
            return false;
    return true;
}

bool is_vararg(const Evaluator *ev, const Value *type) {
    return type->kind == VALUE_TYPE && ev->types.vararg && type->family == ev->types.vararg->family;
}

/* `Tuple{Vararg{T,3}}` is `Tuple{T,T,T}`. */
static Value *expand_vararg(Evaluator *ev, Family *family, Value *const *parameters, int count) {
    const Value *last = parameters[count - 1];
    int64_t length = known_integer(ev, last->items[1], "the length of a tuple type");
    if (length < 0 || length > MOST_TUPLE_ITEMS)
        fail(ev, "a tuple type cannot have %" PRId64 " items", length);
    Values items = {0};
    for (int i = 0; i < count - 1 + length; i++)
        PUSH(ev->arena, items, i < count - 1 ? parameters[i] : last->items[0]);
    return make_type(ev, family, items.items, items.count);
}

Value *make_type(Evaluator *ev, Family *family, Value *const *parameters, int count) {
    const Value *last = count ? parameters[count - 1] : NULL;
    if (last && is_vararg(ev, last) && last->count == 2 && !is_type(last->items[1]))
        return expand_vararg(ev, family, parameters, count);
    uint64_t hash = hash_mix(0, (uintptr_t)family);
    for (int i = 0; i < count; i++)
        hash = hash_mix(hash, hash_static(parameters[i]));
    Value wanted = {.family = family, .count = count, .items = (Value **)parameters};
    Value *type = table_find(&ev->interned_types, hash, same_type, &wanted);
    if (!type) {
        type = value_new(ev, VALUE_TYPE, parameters, count);
        type->family = family;
        table_add(ev->arena, &ev->interned_types, hash, type);
    }
    return type;
}

Value *make_type_variable(Evaluator *ev, Name name, Value *bound) {
    Value *variable = value_new(ev, VALUE_TYPE_VARIABLE, &bound, 1);
    variable->name = name;
    return variable;
}

Value *array_type(Evaluator *ev, Value *element, int rank) {
    return make_type(ev, ev->types.array->family, (Value *[]){element, make_int(ev, rank)}, 2);
}

IrScalar scalar_of(Evaluator *ev, Value *primitive_type) {
    if (primitive_type->kind != VALUE_TYPE || primitive_type->family->scalar == IR_SCALAR_COUNT)
        fail(ev, "a concrete type of number is needed, not `%s`", spell(ev, primitive_type));
    return primitive_type->family->scalar;
}

Value *type_of(Evaluator *ev, Value *value) {
    if (!value->type && is_type(value))
        value->type = make_type(ev, ev->types.type->family, &value, 1);
    if (!value->type && value->kind == VALUE_FUNCTION)
        value->type = make_type(ev, ev->types.function_type->family, &value, 1);
    return value->type ? value->type : ev->types.any;
}

Value *solved(const Solution *solution, const Value *variable) {
    for (int i = solution->count - 2; i >= 0; i -= 2)
        if (solution->items[i] == variable)
            return solution->items[i + 1];
    return NULL;
}

static void solve(Evaluator *ev, Solution *solution, Value *variable, Value *value) {
    PUSH(ev->arena, *solution, variable);
    PUSH(ev->arena, *solution, value);
}

Solution parameters_of(Evaluator *ev, Value *type) {
    Solution solution = {0};
    for (int i = 0; i < type->count && i < type->family->variables.count; i++)
        solve(ev, &solution, type->family->variables.items[i], type->items[i]);
    return solution;
}

Value *substitute(Evaluator *ev, Value *pattern, const Solution *solution) {
    tick(ev);
    if (pattern->kind == VALUE_TYPE_VARIABLE && solved(solution, pattern))
        return solved(solution, pattern);
    if (!is_type(pattern) || !pattern->count ||
        (pattern->kind == VALUE_TYPE_VARIABLE && pattern->name))
        return pattern;
    Value **items = NEW_ARRAY(ev->arena, Value *, pattern->count);
    for (int i = 0; i < pattern->count; i++)
        items[i] = substitute(ev, pattern->items[i], solution);
    if (pattern->kind == VALUE_TYPE)
        return make_type(ev, pattern->family, items, pattern->count);
    return value_new(ev, pattern->kind, items, pattern->count);
}

Value *apply_type(Evaluator *ev, Value *type, Value *const *parameters, int count) {
    for (int i = 0; i < count; i++)
        if (!is_static(parameters[i]))
            need_constant(ev, "a type's parameter");
    if (type->kind == VALUE_WHERE && count) {
        Solution solution = {0};
        solve(ev, &solution, type->items[0], parameters[0]);
        Value *applied = substitute(ev, type->items[1], &solution);
        return count > 1 ? apply_type(ev, applied, parameters + 1, count - 1) : applied;
    }
    if (type->kind != VALUE_TYPE)
        fail(ev, "%s takes no parameters in braces", describe(ev, type));
    if (type == ev->types.tuple || type == ev->types.union_of) {
        for (int i = 0; i < count; i++) /* a static array's size is written `Tuple{2,3}` */
            if (!is_type(parameters[i]) &&
                !(type == ev->types.tuple && is_number(ev, parameters[i], IR_INTEGER)))
                fail(ev, "`%s` needs types, not %s", type->family->name,
                     describe(ev, parameters[i]));
        return make_type(ev, type->family, parameters, count);
    }
    if (type->count + count > type->family->variables.count)
        fail(ev, "too many parameters for the type `%s`", spell(ev, type));
    Values all = {0};
    for (int i = 0; i < type->count + count; i++)
        PUSH(ev->arena, all, i < type->count ? type->items[i] : parameters[i - type->count]);
    return make_type(ev, type->family, all.items, all.count);
}

static bool is_union(const Evaluator *ev, const Value *type) {
    return type->kind == VALUE_TYPE && type->family == ev->types.union_of->family;
}

static bool matches_variable(Evaluator *ev, Value *value, Value *variable, Solution *solution) {
    Value *earlier = solved(solution, variable), *bound = variable->items[0];
    if (earlier)
        return same_value(earlier, value);
    if (bound != ev->types.any && !(is_type(value) && matches(ev, value, bound, solution)))
        return false;
    if (variable->name)
        solve(ev, solution, variable, value);
    return true;
}

/* Parameters are invariant: a `Vector{Int}` is no `Vector{Real}`. */
static bool matches_parameter(Evaluator *ev, Value *value, Value *pattern, Solution *solution) {
    tick(ev);
    if (pattern->kind == VALUE_TYPE_VARIABLE)
        return matches_variable(ev, value, pattern, solution);
    if (same_value(value, pattern))
        return true;
    if (value->kind == VALUE_WHERE && pattern->kind == VALUE_WHERE &&
        value->items[0] == pattern->items[0]) /* one alias, with the same parameters left open */
        return matches_parameter(ev, value->items[1], pattern->items[1], solution);
    if (value->kind != VALUE_TYPE || pattern->kind != VALUE_TYPE ||
        value->family != pattern->family)
        return false;
    if (pattern != ev->types.tuple && pattern->count &&
        is_vararg(ev, pattern->items[pattern->count - 1]))
        return matches(ev, value, pattern, solution);
    for (int i = 0; i < value->count && i < pattern->count; i++)
        if (!matches_parameter(ev, value->items[i], pattern->items[i], solution))
            return false;
    return value->count == pattern->count;
}

static Value *vararg_element(const Evaluator *ev, const Value *vararg) {
    return vararg->count ? vararg->items[0] : ev->types.any;
}

bool matches_all(Evaluator *ev, Value *const *types, int count, Value *const *patterns,
                 int pattern_count, Solution *solution) {
    Value *rest = pattern_count && is_vararg(ev, patterns[pattern_count - 1])
                      ? patterns[pattern_count - 1]
                      : NULL;
    bool is_open = count && is_vararg(ev, types[count - 1]);
    int fixed = pattern_count - !!rest;
    if (rest ? count - is_open < fixed : is_open || count != fixed)
        return false;
    for (int i = 0; i < count; i++) {
        Value *type = is_vararg(ev, types[i]) ? vararg_element(ev, types[i]) : types[i];
        if (!matches(ev, type, i < fixed ? patterns[i] : vararg_element(ev, rest), solution))
            return false;
    }
    if (!rest || rest->count < 2)
        return true;
    if (is_open)
        return is_type(rest->items[1]);
    return matches_parameter(ev, make_int(ev, count - fixed), rest->items[1], solution);
}

static bool inherits(const Family *family, const Family *ancestor) {
    while (family != ancestor && family->super)
        family = family->super->family;
    return family == ancestor;
}

static bool matches_family(Evaluator *ev, Value *type, Value *pattern, Solution *solution) {
    if (!inherits(type->family, pattern->family))
        return false;
    if (pattern->family == ev->types.tuple->family)
        return matches_all(ev, type->items, type->count, pattern->items, pattern->count, solution);
    while (pattern->count && type->family != pattern->family) {
        Solution parameters = parameters_of(ev, type);
        type = substitute(ev, type->family->super, &parameters);
    }
    for (int i = 0; i < pattern->count; i++) {
        Value *parameter = i < type->count ? type->items[i] : type->family->variables.items[i];
        if (!matches_parameter(ev, parameter, pattern->items[i], solution))
            return false;
    }
    return true;
}

/* The variable of a `where` means nothing outside it, and may be met again. */
static bool matches_where(Evaluator *ev, Value *type, Value *pattern, Solution *solution) {
    int first = solution->count;
    bool holds = matches(ev, type, pattern->items[1], solution);
    for (int i = first; i < solution->count; i += 2)
        if (solution->items[i] == pattern->items[0])
            solution->items[i] = NULL;
    return holds;
}

bool matches(Evaluator *ev, Value *type, Value *pattern, Solution *solution) {
    tick(ev);
    if (pattern == ev->types.any || (pattern == type && !pattern->count))
        return true;
    if (!is_type(type) || !is_type(pattern))
        return false;
    if (pattern->kind == VALUE_TYPE_VARIABLE)
        return matches_variable(ev, type, pattern, solution);
    if (type->kind != VALUE_TYPE) /* a variable's bound, or what a `where` qualifies */
        return matches(ev, type->items[type->count - 1], pattern, solution);
    if (pattern->kind == VALUE_WHERE)
        return matches_where(ev, type, pattern, solution);
    if (is_union(ev, type)) {
        for (int i = 0; i < type->count; i++)
            if (!matches(ev, type->items[i], pattern, solution))
                return false;
        return true;
    }
    if (!is_union(ev, pattern))
        return matches_family(ev, type, pattern, solution);
    for (int i = 0, known = solution->count; i < pattern->count; i++, solution->count = known)
        if (matches(ev, type, pattern->items[i], solution))
            return true;
    return false;
}

bool is_subtype(Evaluator *ev, Value *type, Value *super) {
    return matches(ev, type, super, &(Solution){0});
}

static const char *spell_items(Evaluator *ev, Value *const *items, int count) {
    enum { LONGEST = 200 };
    Text text = {.arena = ev->arena};
    for (int i = 0; i < count && text.length < LONGEST; i++)
        text_printf(&text, "%s%s", i ? ", " : "", spell(ev, items[i]));
    return text.length < LONGEST ? text_string(&text) : "...";
}

static const char *spell_type(Evaluator *ev, Value *type) {
    Family *family = type->family;
    if (family == ev->types.function_type->family && type->count)
        return format_text(ev->arena, "typeof(%s)", spell(ev, type->items[0]));
    if (family == ev->types.array->family && type->count == 2 && is_constant(type->items[1])) {
        int64_t rank = type->items[1]->ir->integer;
        if (rank == 1 || rank == 2)
            return format_text(ev->arena, "%s{%s}", rank == 1 ? "Vector" : "Matrix",
                               spell(ev, type->items[0]));
    }
    if (type == ev->types.tuple || (!type->count && family != ev->types.tuple->family))
        return family->name;
    return format_text(ev->arena, "%s{%s}", family->name,
                       spell_items(ev, type->items, type->count));
}

static const char *spell_leaf(Evaluator *ev, const Value *leaf) {
    const IrValue *ir = leaf->ir;
    if (!ir_is_const(ir))
        return "?";
    if (ir->type.scalar == IR_STRING)
        return format_text(ev->arena, leaf->type == ev->types.symbol ? ":%s" : "\"%s\"",
                           ir->string.bytes);
    if (ir->type.scalar == IR_BOOL)
        return ir->integer ? "true" : "false";
    return ir_is(ir->type, IR_FLOAT) ? format_text(ev->arena, "%g", ir->real)
                                     : format_text(ev->arena, "%" PRId64, ir->integer);
}

const char *spell(Evaluator *ev, Value *value) {
    tick(ev);
    switch (value->kind) {
    case VALUE_TYPE: return spell_type(ev, value);
    case VALUE_TYPE_VARIABLE:
        return value->name ? value->name
                           : format_text(ev->arena, "<:%s", spell(ev, value->items[0]));
    case VALUE_WHERE: return spell(ev, value->items[1]);
    case VALUE_LEAF: return spell_leaf(ev, value);
    case VALUE_RECORD:
        return format_text(ev->arena, "(%s%s)", spell_items(ev, value->items, value->count),
                           value->count == 1 ? "," : "");
    case VALUE_FUNCTION: return value->function->name;
    case VALUE_MODULE: return value->module->name;
    default: return "?";
    }
}

const char *describe(Evaluator *ev, Value *value) {
    if (value->kind == VALUE_MAYBE || value->kind == VALUE_OPTIONAL)
        return describe(ev, value->items[1]);
    if (value->kind == VALUE_ON_THE_FLY)
        return "an on-the-fly array";
    if (value->kind == VALUE_FUNCTION || is_type(value))
        return format_text(ev->arena, "the %s `%s`", is_type(value) ? "type" : "function",
                           spell(ev, value));
    Value *type = type_of(ev, value);
    if (type == ev->types.nothing)
        return "`nothing`";
    if (type->family == ev->types.array->family)
        return format_text(ev->arena, "a %s-D array of %s", spell(ev, type->items[1]),
                           spell(ev, type->items[0]));
    const char *name = spell(ev, type);
    return format_text(ev->arena, "%s %s", strchr("AEIO", *name) ? "an" : "a", name);
}

static Value *define_core_type(Evaluator *ev, const char *name, Value *super, int variables) {
    Family *family = family_new(ev, intern(ev->workspace, name), super);
    for (int i = 0; i < variables; i++)
        PUSH(ev->arena, family->variables,
             make_type_variable(ev, intern(ev->workspace, i ? "N" : "T"), ev->types.any));
    Value *type = make_type(ev, family, NULL, 0);
    define_constant(ev, family->name, type);
    return type;
}

static Value *define_abstract(Evaluator *ev, const char *name, Value *super, int variables) {
    Value *type = define_core_type(ev, name, super, variables);
    type->family->is_abstract = true;
    return type;
}

static Value *define_primitive(Evaluator *ev, const char *name, Value *super, IrScalar scalar) {
    Value *type = define_core_type(ev, name, super, 0);
    type->family->scalar = scalar;
    return type;
}

static void define_scalar_types(Evaluator *ev) {
    static const char *const names[IR_SCALAR_COUNT] = {
        "Bool",   "Int8",   "Int16",   "Int32",   "Int64",  "UInt8",    "UInt16",
        "UInt32", "UInt64", "Float32", "Float64", "String", "_Indices", "_Items"};
    Types *types = &ev->types;
    types->number = define_abstract(ev, "Number", types->any, 0);
    Value *real = define_abstract(ev, "Real", types->number, 0);
    Value *integer = define_abstract(ev, "Integer", real, 0);
    Value *supers[] = {[IR_LOGICAL] = integer,
                       [IR_SIGNED] = define_abstract(ev, "Signed", integer, 0),
                       [IR_UNSIGNED] = define_abstract(ev, "Unsigned", integer, 0),
                       [IR_FLOAT] = define_abstract(ev, "AbstractFloat", real, 0),
                       [IR_OTHER] = define_abstract(ev, "AbstractString", types->any, 0)};
    for (IrScalar scalar = 0; scalar < IR_SCALAR_COUNT; scalar++)
        types->scalars[scalar] =
            define_primitive(ev, names[scalar], supers[ir_scalars[scalar].class], scalar);
    types->symbol = define_primitive(ev, "Symbol", types->any, IR_STRING);
    types->character = define_primitive(ev, "Char", types->any, IR_U32);
}

void define_core_types(Evaluator *ev) {
    Types *types = &ev->types;
    types->any = define_abstract(ev, "Any", NULL, 0);
    define_scalar_types(ev);
    types->nothing = define_core_type(ev, "Nothing", types->any, 0);
    types->module = define_core_type(ev, "Module", types->any, 0);
    types->expr = define_core_type(ev, "Expr", types->any, 0);
    types->quote_node = define_core_type(ev, "QuoteNode", types->any, 0);
    types->function = define_abstract(ev, "Function", types->any, 0);
    types->function_type = define_core_type(ev, "_FunctionType", types->function, 1);
    types->type = define_core_type(ev, "Type", types->any, 1);
    types->union_of = define_core_type(ev, "Union", types->any, 0);
    types->vararg = define_core_type(ev, "Vararg", types->any, 2);
    types->named_tuple = define_core_type(ev, "NamedTuple", types->any, 2);

    Family *tuple = family_new(ev, intern(ev->workspace, "Tuple"), types->any);
    types->tuple = make_type(ev, tuple, &types->vararg, 1);
    define_constant(ev, tuple->name, types->tuple);

    types->abstract_array = define_abstract(ev, "AbstractArray", types->any, 2);
    types->array = define_core_type(ev, "Array", NULL, 2);
    Family *array = types->array->family;
    array->super = make_type(ev, types->abstract_array->family, array->variables.items, 2);

    ev->nothing = make_record(ev, types->nothing, NULL, 0);
    define_constant(ev, intern(ev->workspace, "nothing"), ev->nothing);
}
