#include "eval/templates.h"

#include "eval/calls.h"
#include "eval/errors.h"
#include "eval/flow.h"
#include "eval/types.h"
#include "eval/values.h"

static bool is_guarded(const Value *value) {
    return value->kind == VALUE_MAYBE || value->kind == VALUE_OPTIONAL;
}

static bool has_parts(const Value *value) {
    return value->kind == VALUE_RECORD || is_guarded(value);
}

static bool is_leaf_or_slot(const Value *value) {
    return value->kind == VALUE_LEAF || value->kind == VALUE_SLOT;
}

static IrType ir_type_of(const Value *value) {
    return value->kind == VALUE_SLOT ? value->slot : value->ir->type;
}

/* The value itself if the parts are its own. */
static Value *with_parts(Evaluator *ev, Value *value, Value *const *parts) {
    bool is_same = true;
    for (int i = 0; i < value->count; i++)
        is_same &= parts[i] == value->items[i];
    if (is_same)
        return value;
    return is_guarded(value) ? value_new(ev, value->kind, parts, 2)
                             : remake_record(ev, value, parts);
}

Value *make_slot(Evaluator *ev, Value *type, IrType slot) {
    Value *value = value_new(ev, VALUE_SLOT, NULL, 0);
    value->type = type;
    value->slot = slot;
    return value;
}

static bool wants_slot(Evaluator *ev, const Value *leaf, Slots slots) {
    bool is_dynamic = !is_constant(leaf), is_plain = ir_is(leaf->ir->type, IR_PLAIN);
    switch (slots) {
    case SLOTS_FOR_INVISIBLE: return !ir_is_visible(leaf->ir, ev->place.block);
    case SLOTS_FOR_DYNAMIC: return is_dynamic;
    case SLOTS_FOR_NUMBERS: return is_dynamic || is_number(ev, leaf, IR_NUMBER);
    case SLOTS_FOR_ARGUMENTS:
        return wants_slot(ev, leaf, SLOTS_FOR_NUMBERS) ||
               leaf->type == ev->types.scalars[IR_STRING];
    case SLOTS_FOR_VARIABLES: return is_plain || (is_dynamic && !in_kernel(ev));
    default: return true;
    }
}

Value *make_template(Evaluator *ev, Value *value, Slots slots) {
    if (value && value->kind == VALUE_LEAF && wants_slot(ev, value, slots))
        return make_slot(ev, value->type, value->ir->type);
    if (!value || !has_parts(value))
        return value;
    Value **parts = NEW_ARRAY(ev->arena, Value *, value->count);
    for (int i = 0; i < value->count; i++)
        parts[i] = make_template(ev, value->items[i], slots);
    return with_parts(ev, value, parts);
}

static bool is_absent(const Evaluator *ev, ValueKind guard, const Value *value) {
    return guard == VALUE_MAYBE ? !value : value->type == ev->types.nothing;
}

static Value *content_of(const Evaluator *ev, ValueKind guard, Value *value) {
    return is_absent(ev, guard, value) ? NULL : value->kind == guard ? value->items[1] : value;
}

static Value *unify_guarded(Evaluator *ev, ValueKind guard, Value *a, Value *b) {
    Value *first = content_of(ev, guard, a), *second = content_of(ev, guard, b);
    Value *content = first && second ? unify(ev, first, second) : first ? first : second;
    if (content->kind == VALUE_CONFLICT || content->kind == VALUE_REFUSED)
        return content;
    if (a && a->kind == guard && a->items[0]->kind == VALUE_SLOT && content == first)
        return a;
    Value *flag = make_slot(ev, ev->types.scalars[IR_BOOL], (IrType){IR_BOOL, 0});
    return value_new(ev, guard, (Value *[]){flag, content}, 2);
}

static Value *unify_numbers(Evaluator *ev, Value *a, Value *b) {
    Value *type = CALL_BASE(ev, "promote_type", a->type, b->type);
    if (type->kind != VALUE_TYPE || type->family->is_abstract)
        return make_conflict(ev, a, b, NULL);
    Value *template = make_template(ev, CALL_BASE(ev, "zero", type), SLOTS_FOR_ALL);
    return fits(a, template) ? a : template;
}

static bool same_layout(const Evaluator *ev, const Value *a, const Value *b) {
    if (a->kind != VALUE_RECORD || b->kind != VALUE_RECORD || a->count != b->count)
        return false;
    if (is_named_tuple(ev, a) && is_named_tuple(ev, b))
        return same_value(a->type->items[0], b->type->items[0]);
    return a->type == b->type || (is_tuple(ev, a) && is_tuple(ev, b));
}

static Value *unify_records(Evaluator *ev, Value *a, Value *b) {
    Value **parts = NEW_ARRAY(ev->arena, Value *, a->count);
    for (int i = 0; i < a->count; i++) {
        parts[i] = unify(ev, a->items[i], b->items[i]);
        if (parts[i]->kind == VALUE_CONFLICT || is_guarded(parts[i]))
            return make_conflict(ev, a, b, NULL);
    }
    return with_parts(ev, a, parts);
}

Value *unify(Evaluator *ev, Value *a, Value *b) {
    if (same_value(a, b) || (a && (a->kind == VALUE_REFUSED || a->kind == VALUE_CONFLICT)))
        return a;
    if (b && (b->kind == VALUE_REFUSED || b->kind == VALUE_CONFLICT))
        return b;
    if (!a || !b || a->kind == VALUE_MAYBE || b->kind == VALUE_MAYBE)
        return unify_guarded(ev, VALUE_MAYBE, a, b);
    if (a->kind == VALUE_OPTIONAL || b->kind == VALUE_OPTIONAL ||
        is_absent(ev, VALUE_OPTIONAL, a) || is_absent(ev, VALUE_OPTIONAL, b))
        return unify_guarded(ev, VALUE_OPTIONAL, a, b);
    if (is_leaf_or_slot(a) && is_leaf_or_slot(b) && a->type == b->type) {
        if (in_kernel(ev) && !ir_is(ir_type_of(a), IR_PLAIN))
            return make_conflict(ev, a, b, NULL);
        return a->kind == VALUE_SLOT ? a : make_slot(ev, a->type, ir_type_of(a));
    }
    if (same_layout(ev, a, b))
        return unify_records(ev, a, b);
    if (is_subtype(ev, type_of(ev, a), ev->types.number) &&
        is_subtype(ev, type_of(ev, b), ev->types.number))
        return unify_numbers(ev, a, b);
    return make_conflict(ev, a, b, NULL);
}

bool fits(const Value *template, const Value *value) {
    if (!template || !value)
        return template == value;
    if (template->kind == VALUE_SLOT)
        return is_leaf_or_slot(value) && value->type == template->type;
    if (!has_parts(template))
        return same_value(template, value);
    if (template->kind != value->kind || template->type != value->type)
        return false;
    for (int i = 0; i < template->count; i++)
        if (!fits(template->items[i], value->items[i]))
            return false;
    return true;
}

void flatten(Evaluator *ev, Value *template, Value *value, IrValues *leaves) {
    if (!template || (template->kind != VALUE_SLOT && !has_parts(template)))
        return;
    if (is_guarded(template)) {
        Value *content = value ? content_of(ev, template->kind, value) : NULL;
        Value *flag = content && content != value ? value->items[0] : make_bool(ev, content);
        flatten(ev, template->items[0], flag, leaves);
        flatten(ev, template->items[1], content, leaves);
        return;
    }
    if (value && value->type != template->type && !same_layout(ev, template, value))
        value = convert_value(ev, template->type, value);
    if (template->kind == VALUE_SLOT)
        PUSH(ev->arena, *leaves, value ? value->ir : NULL);
    for (int i = 0; i < template->count; i++)
        flatten(ev, template->items[i], value ? value->items[i] : NULL, leaves);
}

Value *rebuild(Evaluator *ev, Value *template, const char *name, SlotSource *source, void *data) {
    if (template && template->kind == VALUE_SLOT)
        return make_leaf(ev, template->type, source(ev, template->slot, name, data));
    if (!template || !has_parts(template))
        return template;
    Value **parts = NEW_ARRAY(ev->arena, Value *, template->count);
    for (int i = 0; i < template->count; i++) {
        const char *part = name && is_guarded(template) && i == 0
                               ? format_text(ev->arena, "has_%s", name)
                               : part_name(ev, name, template, i);
        parts[i] = rebuild(ev, template->items[i], part, source, data);
    }
    return with_parts(ev, template, parts);
}
