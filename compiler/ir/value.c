#include "ir/value.h"

#include "ir/fold.h"

#include <string.h>

static bool is_string_const(const IrValue *value) {
    return value->op == IR_CONST && value->type.scalar == IR_STRING;
}

static bool same_payload(const IrValue *a, const IrValue *b) {
    if (!is_string_const(a))
        return a->integer == b->integer; /* for a float, its bits */
    return a->string.length == b->string.length &&
           !memcmp(a->string.bytes, b->string.bytes, (size_t)a->string.length);
}

static bool same_value(const void *item, const void *key) {
    const IrValue *a = item, *b = key;
    if (a->op != b->op || !ir_same_type(a->type, b->type) || a->count != b->count ||
        (a->op == IR_CONST && a->name != b->name))
        return false;
    for (int i = 0; i < a->count; i++)
        if (a->operands[i] != b->operands[i])
            return false;
    return same_payload(a, b);
}

static uint64_t hash_value(const IrValue *value) {
    uint64_t hash = is_string_const(value)
                        ? hash_bytes(value->string.bytes, (size_t)value->string.length)
                        : hash_mix(0, (uint64_t)value->integer);
    hash = hash_mix(hash, value->op * IR_SCALAR_COUNT + value->type.scalar);
    hash = hash_mix(hash, (uintptr_t)value->name);
    for (int i = 0; i < value->count; i++)
        hash = hash_mix(hash, (uint64_t)value->operands[i]->id);
    return hash;
}

static IrValue *intern_value(IrModule *module, IrValue wanted) {
    Arena *arena = &module->workspace->arena;
    uint64_t hash = hash_value(&wanted);
    IrValue *value = table_find(&module->values, hash, same_value, &wanted);
    if (value)
        return value;
    value = arena_copy(arena, &wanted, sizeof wanted);
    value->id = module->value_count++;
    value->operands = arena_copy(arena, wanted.operands, (size_t)wanted.count * sizeof(IrValue *));
    for (int i = 0; i < value->count; i++) {
        const IrValue *operand = value->operands[i];
        value->axes |= operand->axes;
        if (operand->depth >= value->depth)
            value->depth = operand->depth + 1;
        if (operand->anchor && (!value->anchor || operand->anchor->id > value->anchor->id))
            value->anchor = operand->anchor;
    }
    if (is_string_const(value)) {
        size_t length = (size_t)wanted.string.length;
        value->string.bytes = memcpy(arena_alloc(arena, length + 1), wanted.string.bytes, length);
    }
    table_add(arena, &module->values, hash, value);
    return value;
}

static IrValue *operation(IrModule *module, IrOp op, IrScalar scalar, IrValue *const *operands,
                          int count) {
    IrValue wanted = {.op = op, .type = {scalar, 0}, .count = count};
    wanted.operands = (IrValue **)operands;
    return intern_value(module, wanted);
}

IrValue *ir_integer(IrModule *module, IrScalar scalar, int64_t integer) {
    int width = ir_scalars[scalar].bits;
    uint64_t bits = (uint64_t)integer;
    if (width < 64) {
        uint64_t mask = (UINT64_C(1) << width) - 1;
        bool is_negative = ir_scalars[scalar].class == IR_SIGNED && (bits >> (width - 1) & 1);
        bits = is_negative ? bits | ~mask : bits & mask;
    }
    return intern_value(module,
                        (IrValue){.op = IR_CONST, .type = {scalar, 0}, .integer = (int64_t)bits});
}

IrValue *ir_real(IrModule *module, IrScalar scalar, double real) {
    real = scalar == IR_F32 ? (float)real : real;
    return intern_value(module, (IrValue){.op = IR_CONST, .type = {scalar, 0}, .real = real});
}

IrValue *ir_bool(IrModule *module, bool truth) {
    return ir_integer(module, IR_BOOL, truth);
}

IrValue *ir_string(IrModule *module, const char *bytes, int length) {
    return intern_value(
        module, (IrValue){.op = IR_CONST, .type = {IR_STRING, 0}, .string = {bytes, length}});
}

IrValue *ir_element_type(IrModule *module, IrScalar scalar) {
    return intern_value(module,
                        (IrValue){.op = IR_ELEMENT_TYPE, .type = {IR_I64, 0}, .integer = scalar});
}

IrValue *ir_named_const(IrModule *module, const IrValue *constant, Name name) {
    IrValue twin = *constant;
    twin.name = name;
    return intern_value(module, twin);
}

bool ir_same_const(const IrValue *a, const IrValue *b) {
    return ir_is_const(a) && ir_is_const(b) && ir_same_type(a->type, b->type) && same_payload(a, b);
}

static bool is_integer(const IrValue *value, int64_t integer) {
    return ir_is_const(value) && value->integer == integer;
}

static bool has_offset(const IrValue *value) {
    return value->op == IR_ADD && ir_is_const(value->operands[1]);
}

static IrValue *binary(IrModule *module, IrOp op, IrValue *a, IrValue *b) {
    return ir_apply(module, op, a, b, NULL);
}

/* Moves the constants of an integer sum or difference to its right end. */
static IrValue *simplify_sum(IrModule *module, IrOp op, IrValue *a, IrValue *b) {
    if (is_integer(b, 0))
        return a;
    if (op == IR_SUB && a == b)
        return ir_integer(module, a->type.scalar, 0);
    if (op == IR_SUB && ir_is_const(b))
        return binary(module, IR_ADD, a, ir_apply(module, IR_NEG, b, NULL, NULL));
    if (op == IR_ADD && ir_is_const(a))
        return binary(module, IR_ADD, b, a);
    if (has_offset(a) && ir_is_const(b))
        return binary(module, IR_ADD, a->operands[0], binary(module, IR_ADD, a->operands[1], b));
    if (has_offset(a))
        return binary(module, IR_ADD, binary(module, op, a->operands[0], b), a->operands[1]);
    if (has_offset(b))
        return binary(module, op, binary(module, op, a, b->operands[0]), b->operands[1]);
    return NULL;
}

static IrValue *simplify_logic(IrOp op, IrValue *a, IrValue *b) {
    if (a == b)
        return a;
    if (!ir_is_const(a) && !ir_is_const(b))
        return NULL;
    IrValue *constant = ir_is_const(a) ? a : b, *other = ir_is_const(a) ? b : a;
    return constant->integer == (op == IR_AND) ? other : constant;
}

static IrValue *simplify_not(IrModule *module, IrValue *a) {
    if (a->op == IR_NOT)
        return a->operands[0];
    if (a->op == IR_EQ || a->op == IR_NE)
        return binary(module, a->op == IR_EQ ? IR_NE : IR_EQ, a->operands[0], a->operands[1]);
    if ((a->op == IR_LT || a->op == IR_LE) && ir_is(a->operands[0]->type, IR_INTEGER))
        return binary(module, a->op == IR_LT ? IR_LE : IR_LT, a->operands[1], a->operands[0]);
    return NULL;
}

static bool is_size(const IrValue *value) {
    return value->op == IR_EXTENT || (value->op == IR_RESULT && value->anchor->kind == IR_LENGTH);
}

static IrValue *simplify_bits(IrModule *module, IrOp op, IrValue *a, IrValue *b) {
    switch (op) {
    case IR_ADD:
    case IR_SUB: return simplify_sum(module, op, a, b);
    case IR_MUL:
        if (is_integer(a, 1) || is_integer(b, 0))
            return b;
        return is_integer(b, 1) || is_integer(a, 0) ? a : NULL;
    case IR_QUOT: return is_integer(b, 1) ? a : NULL;
    case IR_MAX:
        if ((is_size(a) && is_integer(b, 0)) || (is_size(b) && is_integer(a, 0)))
            return is_size(a) ? a : b;
        return a == b ? a : NULL;
    case IR_MIN: return a == b ? a : NULL;
    case IR_AND:
    case IR_OR: return a->type.scalar == IR_BOOL ? simplify_logic(op, a, b) : NULL;
    case IR_NOT: return simplify_not(module, a);
    case IR_EQ:
    case IR_LE: return a == b ? ir_bool(module, true) : NULL;
    case IR_NE:
    case IR_LT: return a == b ? ir_bool(module, false) : NULL;
    default: return NULL;
    }
}

static IrValue *simplify_real(IrOp op, IrValue *a, IrValue *b) {
    if ((op == IR_MUL || op == IR_DIV) && ir_is_const(b) && b->real == 1)
        return a;
    if (op == IR_MUL && ir_is_const(a) && a->real == 1)
        return b;
    return op == IR_NEG && a->op == IR_NEG ? a->operands[0] : NULL;
}

IrValue *ir_apply(IrModule *module, IrOp op, IrValue *a, IrValue *b, IrValue *c) {
    IrValue *operands[] = {a, b, c};
    if (ir_is_const(a) && (!b || ir_is_const(b)) && (!c || ir_is_const(c)))
        return ir_fold(module, op, operands);
    IrValue *second = b ? b : a;
    IrValue *simpler = ir_is(a->type, IR_FLOAT) ? simplify_real(op, a, second)
                                                : simplify_bits(module, op, a, second);
    if (simpler)
        return simpler;
    IrScalar scalar = ir_ops[op].flags & IR_COMPARES ? IR_BOOL : a->type.scalar;
    return operation(module, op, scalar, operands, 1 + !!b + !!c);
}

IrValue *ir_select(IrModule *module, IrValue *condition, IrValue *chosen, IrValue *otherwise) {
    if (ir_is_const(condition))
        return condition->integer ? chosen : otherwise;
    if (chosen == otherwise || ir_same_const(chosen, otherwise))
        return chosen;
    if (chosen->type.scalar == IR_BOOL && (ir_is_const(chosen) || ir_is_const(otherwise))) {
        IrValue *opposite = ir_apply(module, IR_NOT, condition, NULL, NULL);
        if (ir_is_const(otherwise))
            return otherwise->integer ? binary(module, IR_OR, opposite, chosen)
                                      : binary(module, IR_AND, condition, chosen);
        return chosen->integer ? binary(module, IR_OR, condition, otherwise)
                               : binary(module, IR_AND, opposite, otherwise);
    }
    IrValue *operands[] = {condition, chosen, otherwise};
    return operation(module, IR_SELECT, chosen->type.scalar, operands, 3);
}

IrValue *ir_convert(IrModule *module, IrScalar scalar, IrValue *value) {
    if (value->type.scalar == scalar)
        return value;
    return ir_is_const(value) ? ir_fold_convert(module, scalar, value)
                              : operation(module, IR_CONVERT, scalar, &value, 1);
}

IrValue *ir_bitcast(IrModule *module, IrScalar scalar, IrValue *value) {
    if (value->type.scalar == scalar)
        return value;
    return ir_is_const(value) ? ir_fold_bitcast(module, scalar, value)
                              : operation(module, IR_BITCAST, scalar, &value, 1);
}

IrValue *ir_extent(IrModule *module, IrValue *array, int axis) {
    if (array->op == IR_RESULT && array->anchor->kind == IR_SCRATCH)
        return array->anchor->operands.items[axis];
    IrValue wanted = {.op = IR_EXTENT, .type = {IR_I64, 0}, .count = 1, .integer = axis};
    wanted.operands = &array;
    return intern_value(module, wanted);
}

IrValue *ir_list(IrModule *module, IrScalar scalar, IrValue *const *items, int count) {
    return operation(module, IR_LIST, scalar, items, count);
}

static IrValue *reapply(IrModule *module, const IrValue *value, IrValue *const *operands) {
    IrScalar scalar = value->type.scalar;
    switch (value->op) {
    case IR_EXTENT: return ir_extent(module, operands[0], (int)value->integer);
    case IR_LIST: return ir_list(module, scalar, operands, value->count);
    case IR_SELECT: return ir_select(module, operands[0], operands[1], operands[2]);
    case IR_CONVERT: return ir_convert(module, scalar, operands[0]);
    case IR_BITCAST: return ir_bitcast(module, scalar, operands[0]);
    default:
        return ir_apply(module, value->op, operands[0], value->count > 1 ? operands[1] : NULL,
                        value->count > 2 ? operands[2] : NULL);
    }
}

IrValue *ir_rebuild(IrModule *module, IrValue *value, IrValue *const *operands) {
    if (!value->count)
        return value;
    IrValue *rebuilt = reapply(module, value, operands);
    if (!rebuilt->name && !ir_is_const(rebuilt))
        rebuilt->name = value->name;
    return rebuilt;
}

IrValue *ir_leaf(IrModule *module, IrOp op, IrType type, int position) {
    IrValue *value = NEW(&module->workspace->arena, IrValue);
    *value = (IrValue){.op = op, .type = type, .id = module->value_count++, .integer = position};
    value->axes = op == IR_INDEX ? 1U << position : 0;
    return value;
}
