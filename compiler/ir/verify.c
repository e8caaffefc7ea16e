/* Checks the rules of ir.h, so that a faulty pass stops the compilation instead of miscompiling. */
#include "ir/build.h"

#include <string.h>

typedef struct Verifier {
    Arena arena;
    const IrFunction *function;
    Map passed; /* the statements before the current one, and the pure values found well typed */
    const char *fault;
} Verifier;

static bool require(Verifier *verifier, bool holds, const char *rule) {
    if (!holds && !verifier->fault)
        verifier->fault = rule;
    return holds;
}

static bool is_scalar(const IrValue *value, IrScalar scalar) {
    return ir_same_type(value->type, (IrType){scalar, 0});
}

static bool are_integers(IrValue *const *values, int count) {
    for (int i = 0; i < count; i++)
        if (!is_scalar(values[i], IR_I64))
            return false;
    return true;
}

static bool is_well_typed(const IrValue *value) {
    IrValue *const *operands = value->operands;
    const IrOpInfo *info = &ir_ops[value->op];
    switch (value->op) {
    case IR_EXTENT: return value->integer < operands[0]->type.rank;
    case IR_LIST: return is_scalar(value, IR_ITEMS) || are_integers(operands, value->count);
    case IR_SELECT:
        return is_scalar(operands[0], IR_BOOL) && ir_is(value->type, IR_PLAIN) &&
               ir_same_type(operands[1]->type, operands[2]->type);
    case IR_CONVERT:
    case IR_BITCAST: return ir_is(value->type, IR_PLAIN) && ir_is(operands[0]->type, IR_PLAIN);
    default:
        for (int i = 0; i < value->count; i++)
            if (!ir_is(operands[i]->type, info->class) ||
                !ir_same_type(operands[i]->type, operands[0]->type))
                return false;
        return info->operands < 0 || info->operands == value->count;
    }
}

static bool owns_leaf(const Verifier *verifier, const IrValue *value) {
    const IrFunction *function = verifier->function;
    switch (value->op) {
    case IR_PARAM:
        return value->integer < function->params.count &&
               function->params.items[value->integer] == value;
    case IR_INDEX:
        return value->integer < function->rank && function->indices[value->integer] == value;
    case IR_RESULT: return map_get(&verifier->passed, value->anchor);
    default: return true;
    }
}

static void verify_expression(Verifier *verifier, IrValue *value) {
    if (map_get(&verifier->passed, value))
        return;
    map_put(&verifier->arena, &verifier->passed, value, value);
    require(verifier, owns_leaf(verifier, value), "a value is used before it is defined");
    require(verifier, is_well_typed(value), "an operation has operands of the wrong type");
    for (int i = 0; i < value->count; i++)
        verify_expression(verifier, value->operands[i]);
}

static void verify_uses(Verifier *verifier, const IrValues *values, const IrBlock *block) {
    for (int i = 0; i < values->count; i++) {
        verify_expression(verifier, values->items[i]);
        require(verifier, ir_is_visible(values->items[i], block), "a value is used out of scope");
    }
}

static bool is_sound_access(const IrStmt *stmt) {
    IrValue *const *operands = stmt->operands.items;
    int subscripts = stmt->operands.count - 1 - (stmt->kind == IR_STORE);
    const IrValue *element =
        stmt->kind == IR_STORE ? operands[subscripts + 1] : stmt->results.items[0];
    IrType type = operands[0]->type;
    return type.rank && (subscripts == 1 || subscripts == type.rank) &&
           are_integers(operands + 1, subscripts) && is_scalar(element, type.scalar);
}

static bool same_types(IrValue *const *values, int count, const IrValues *wanted) {
    for (int i = 0; i < count && i < wanted->count; i++)
        if (!ir_same_type(values[i]->type, wanted->items[i]->type))
            return false;
    return count == wanted->count;
}

static bool is_sound_call(const IrStmt *stmt) {
    const IrFunction *callee = stmt->callee;
    int bounds = 2 * callee->rank, count = stmt->operands.count - bounds;
    return (stmt->kind == IR_LAUNCH) == (callee->rank > 0) && count >= 0 &&
           are_integers(stmt->operands.items, bounds) &&
           same_types(count ? stmt->operands.items + bounds : NULL, count, &callee->params) &&
           same_types(stmt->results.items, stmt->results.count, &callee->results);
}

static bool is_sound(const IrStmt *stmt) {
    IrValue *const *operands = stmt->operands.items;
    switch (stmt->kind) {
    case IR_LOAD:
    case IR_STORE: return is_sound_access(stmt);
    case IR_SET: return ir_same_type(operands[0]->type, stmt->variable->type);
    case IR_IF: return is_scalar(operands[0], IR_BOOL);
    case IR_FOR:
        return are_integers(operands, 3) && ir_is_const(operands[2]) && operands[2]->integer;
    case IR_EXIT:
    case IR_CONTINUE: return !stmt->next && ir_encloses(stmt->target->body, stmt->block);
    case IR_FAIL: return !stmt->next && ir_is_const(operands[0]);
    case IR_CALL:
    case IR_LAUNCH: return is_sound_call(stmt);
    default: return true;
    }
}

static bool suits_kernel(const IrStmt *stmt) {
    switch (stmt->kind) {
    case IR_CALL:
    case IR_LAUNCH:
    case IR_LENGTH:
    case IR_RELEASE: return false;
    case IR_GET:
    case IR_SET: return ir_is(stmt->variable->type, IR_PLAIN);
    case IR_RUNTIME: return !strcmp(stmt->routine, "stc_print");
    default: return true;
    }
}

static void verify_block(Verifier *verifier, const IrBlock *block) {
    EACH_STMT (stmt, block) {
        require(verifier, stmt->block == block, "a statement is linked into the wrong block");
        verify_uses(verifier, &stmt->operands, block);
        require(verifier, is_sound(stmt), "a statement is malformed");
        require(verifier, !verifier->function->rank || suits_kernel(stmt),
                "a kernel holds a host statement");
        map_put(&verifier->arena, &verifier->passed, stmt, stmt);
        if (stmt->body)
            verify_block(verifier, stmt->body);
        if (stmt->otherwise)
            verify_block(verifier, stmt->otherwise);
    }
}

const char *ir_verify(const IrModule *module) {
    for (int i = 0; i < module->functions.count; i++) {
        const IrFunction *function = module->functions.items[i];
        Verifier verifier = {.function = function};
        verify_block(&verifier, function->body);
        verify_uses(&verifier, &function->results, function->body);
        arena_free(&verifier.arena);
        if (verifier.fault)
            return format_text(&module->workspace->arena, "in `%s`, %s", function->name,
                               verifier.fault);
    }
    return NULL;
}
