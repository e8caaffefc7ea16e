#include "eval/values.h"

#include "eval/errors.h"
#include "eval/types.h"

#include <string.h>

Value *value_new(Evaluator *ev, ValueKind kind, Value *const *items, int count) {
    Value *value = NEW(ev->arena, Value);
    value->kind = kind;
    value->count = count;
    value->items = arena_copy(ev->arena, items, (size_t)count * sizeof(Value *));
    return value;
}

Value *make_leaf(Evaluator *ev, Value *type, IrValue *ir) {
    Value *value = value_new(ev, VALUE_LEAF, NULL, 0);
    value->type = type;
    value->ir = ir;
    return value;
}

Value *make_scalar(Evaluator *ev, IrValue *ir) {
    return make_leaf(ev, ev->types.scalars[ir->type.scalar], ir);
}

Value *make_int(Evaluator *ev, int64_t integer) {
    return make_scalar(ev, ir_integer(ev->ir, IR_I64, integer));
}

Value *make_bool(Evaluator *ev, bool truth) {
    return make_scalar(ev, ir_bool(ev->ir, truth));
}

Value *make_string(Evaluator *ev, const char *string) {
    return make_scalar(ev, ir_string(ev->ir, string, (int)strlen(string)));
}

Value *make_symbol(Evaluator *ev, const char *name) {
    return make_leaf(ev, ev->types.symbol, ir_string(ev->ir, name, (int)strlen(name)));
}

/* Later walks visit every item, so a record that doubles at each step must be stopped early. */
static int weight_of(const Value *value) {
    return value->kind == VALUE_RECORD ? value->weight : 1;
}

Value *make_record(Evaluator *ev, Value *type, Value *const *items, int count) {
    Value *value = value_new(ev, VALUE_RECORD, items, count);
    value->type = type;
    value->weight = 1;
    for (int i = 0; i < count && value->weight <= MOST_TUPLE_ITEMS; i++)
        value->weight += weight_of(items[i]);
    if (value->weight > MOST_TUPLE_ITEMS)
        give_up(ev, "this value has more than %d parts; use an array", MOST_TUPLE_ITEMS);
    return value;
}

static Value *tuple_type_of(Evaluator *ev, Value *const *items, int count) {
    Value **types = NEW_ARRAY(ev->arena, Value *, count);
    for (int i = 0; i < count; i++)
        types[i] = type_of(ev, items[i]);
    return make_type(ev, ev->types.tuple->family, types, count);
}

Value *make_tuple(Evaluator *ev, Value *const *items, int count) {
    return make_record(ev, tuple_type_of(ev, items, count), items, count);
}

Value *make_named_tuple(Evaluator *ev, Value *names, Value *const *items) {
    Value *parameters[] = {names, tuple_type_of(ev, items, names->count)};
    Value *type = make_type(ev, ev->types.named_tuple->family, parameters, 2);
    return make_record(ev, type, items, names->count);
}

Value *make_function(Evaluator *ev, Name name) {
    Value *value = value_new(ev, VALUE_FUNCTION, NULL, 0);
    value->function = NEW(ev->arena, Function);
    value->function->name = name;
    return value;
}

Value *make_refused(Evaluator *ev, const char *reason) {
    Value *value = value_new(ev, VALUE_REFUSED, NULL, 0);
    value->reason = reason;
    return value;
}

Value *remake_record(Evaluator *ev, const Value *record, Value *const *items) {
    if (is_tuple(ev, record))
        return make_tuple(ev, items, record->count);
    if (is_named_tuple(ev, record))
        return make_named_tuple(ev, record->type->items[0], items);
    return make_record(ev, record->type, items, record->count);
}

Value *with_field(Evaluator *ev, Value *record, Name name, Value *item) {
    Values names = {0}, items = {0};
    int position = record ? field_position(ev, record, name) : -1;
    for (int i = 0; record && i < record->count; i++) {
        PUSH(ev->arena, names, record->type->items[0]->items[i]);
        PUSH(ev->arena, items, i == position ? item : record->items[i]);
    }
    if (position < 0) {
        PUSH(ev->arena, names, make_symbol(ev, name));
        PUSH(ev->arena, items, item);
    }
    return make_named_tuple(ev, make_tuple(ev, names.items, names.count), items.items);
}

bool is_number(const Evaluator *ev, const Value *value, unsigned class) {
    return value->kind == VALUE_LEAF && ir_is(value->ir->type, class) &&
           value->type == ev->types.scalars[value->ir->type.scalar];
}

bool is_array(const Value *value) {
    return value->kind == VALUE_LEAF && value->ir->type.rank;
}

bool is_tuple(const Evaluator *ev, const Value *value) {
    return value->kind == VALUE_RECORD && value->type->family == ev->types.tuple->family;
}

bool is_named_tuple(const Evaluator *ev, const Value *value) {
    return value->kind == VALUE_RECORD && value->type->family == ev->types.named_tuple->family;
}

bool is_type(const Value *value) {
    return value->kind == VALUE_TYPE || value->kind == VALUE_TYPE_VARIABLE ||
           value->kind == VALUE_WHERE;
}

bool is_constant(const Value *value) {
    return value->kind == VALUE_LEAF && ir_is_const(value->ir);
}

bool is_static(const Value *value) {
    switch (value->kind) {
    case VALUE_LEAF: return ir_is_const(value->ir);
    case VALUE_RECORD:
        for (int i = 0; i < value->count; i++)
            if (!is_static(value->items[i]))
                return false;
        return true;
    case VALUE_MAYBE:
    case VALUE_OPTIONAL:
    case VALUE_SLOT: return false;
    default: return true;
    }
}

bool same_value(const Value *a, const Value *b) {
    if (a == b)
        return true;
    if (!a || !b || a->kind != b->kind || a->count != b->count)
        return false;
    if (a->kind == VALUE_LEAF)
        return a->type == b->type && (a->ir == b->ir || ir_same_const(a->ir, b->ir));
    if (a->kind != VALUE_RECORD || a->type != b->type)
        return false;
    for (int i = 0; i < a->count; i++)
        if (!same_value(a->items[i], b->items[i]))
            return false;
    return true;
}

uint64_t hash_static(const Value *value) {
    if (value->kind == VALUE_LEAF && value->ir->type.scalar == IR_STRING)
        return hash_bytes(value->ir->string.bytes, (size_t)value->ir->string.length);
    if (value->kind == VALUE_LEAF)
        return (uint64_t)value->ir->integer;
    if (value->kind != VALUE_RECORD)
        return (uintptr_t)value;
    uint64_t hash = (uintptr_t)value->type;
    for (int i = 0; i < value->count; i++)
        hash = hash_mix(hash, hash_static(value->items[i]));
    return hash;
}

int field_position(Evaluator *ev, const Value *record, Name name) {
    for (int i = 0; i < record->count && !is_tuple(ev, record); i++) {
        const char *field = is_named_tuple(ev, record)
                                ? record->type->items[0]->items[i]->ir->string.bytes
                                : record->type->family->fields.items[i];
        if (!strcmp(field, name))
            return i;
    }
    return -1;
}

Name field_name(Evaluator *ev, const Value *record, int position) {
    if (is_named_tuple(ev, record))
        return known_text(ev, record->type->items[0]->items[position], "a field's name");
    return is_tuple(ev, record) ? NULL : record->type->family->fields.items[position];
}

int64_t known_integer(Evaluator *ev, Value *value, const char *what) {
    if (!is_number(ev, value, IR_INTEGER))
        fail(ev, "%s must be an integer, not %s", what, describe(ev, value));
    if (!is_constant(value))
        need_constant(ev, what);
    return value->ir->integer;
}

bool known_truth(Evaluator *ev, Value *value) {
    if (!is_number(ev, value, IR_LOGICAL))
        fail(ev, "a Bool is needed here, not %s", describe(ev, value));
    if (!is_constant(value))
        need_constant(ev, "this condition");
    return value->ir->integer;
}

Name known_text(Evaluator *ev, Value *value, const char *what) {
    if (value->kind != VALUE_LEAF || value->ir->type.scalar != IR_STRING)
        fail(ev, "%s must be a string or symbol, not %s", what, describe(ev, value));
    if (!is_constant(value))
        need_constant(ev, what);
    return intern(ev->workspace, value->ir->string.bytes);
}

Value *name_value(Evaluator *ev, Value *value, const char *name) {
    if (is_constant(value) && is_number(ev, value, IR_NUMBER))
        return make_scalar(ev, ir_named_const(ev->ir, value->ir, name));
    if (value->kind == VALUE_LEAF && !is_constant(value) && !value->ir->name) {
        IrStmt *anchor = value->ir->anchor;
        value->ir->name = name;
        if (value->ir->op == IR_RESULT && anchor->kind == IR_GET && !anchor->variable->name)
            anchor->variable->name = name;
    }
    for (int i = 0; value->kind == VALUE_RECORD && i < value->count; i++)
        if (!is_static(value->items[i]))
            name_value(ev, value->items[i], part_name(ev, name, value, i));
    return value;
}

const char *part_name(Evaluator *ev, const char *name, const Value *record, int position) {
    if (!name || record->kind != VALUE_RECORD)
        return name;
    Name field = field_name(ev, record, position);
    return field ? format_text(ev->arena, "%s_%s", name, field)
                 : format_text(ev->arena, "%s_%d", name, position + 1);
}
