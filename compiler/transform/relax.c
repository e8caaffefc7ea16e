#include "transform/relax.h"

#include "analysis/segments.h"
#include "ir/plan.h"
#include "ir/value.h"
#include "transform/rewrite.h"

#include <float.h>

typedef LIST(const IrStmt *) Writes;

typedef struct Relaxer {
    Rewriter rewriter; /* first, so that its rule can find the rest */
    Arena *arena;
    Map writes;   /* from a variable or array to its Writes */
    Map searched; /* for operations that magnify a change in the last bit */
    Map exact;    /* what feeds those */
    Map listed;
    IrValues scales;
} Relaxer;

static bool is_new(Relaxer *relaxer, Map *map, IrValue *value) {
    if (map_get(map, value))
        return false;
    map_put(relaxer->arena, map, value, value);
    return true;
}

static const void *place_of(const IrStmt *stmt) {
    return ir_is_access(stmt) ? (const void *)stmt->operands.items[0] : stmt->variable;
}

static void note_write(void *context, IrStmt *stmt) {
    Relaxer *relaxer = context;
    if (stmt->kind != IR_SET && stmt->kind != IR_STORE)
        return;
    Writes *writes = map_get(&relaxer->writes, place_of(stmt));
    if (!writes) {
        writes = NEW(relaxer->arena, Writes);
        map_put(relaxer->arena, &relaxer->writes, place_of(stmt), writes);
    }
    PUSH(relaxer->arena, *writes, stmt);
}

static bool is_in_loop(const IrStmt *stmt) {
    const IrStmt *owner = stmt->block->owner;
    return owner && (owner->kind == IR_FOR || owner->kind == IR_LOOP || is_in_loop(owner));
}

static void keep_exact(Relaxer *relaxer, IrValue *value) {
    if (!ir_is(value->type, IR_FLOAT) || !is_new(relaxer, &relaxer->exact, value))
        return;
    for (int i = 0; i < value->count; i++)
        keep_exact(relaxer, value->operands[i]);
    if (value->op != IR_RESULT)
        return;
    const IrStmt *read = value->anchor;
    const Writes *writes = map_get(&relaxer->writes, place_of(read));
    for (int i = 0; writes && i < writes->count; i++) {
        const IrStmt *write = writes->items[i];
        if (write->id < read->id || is_in_loop(read))
            keep_exact(relaxer, write->operands.items[write->operands.count - 1]);
    }
}

/* Subscripts need no case of their own: a float reaches one only by way of an integer. */
static void search_value(Relaxer *relaxer, IrValue *value) {
    if (!is_new(relaxer, &relaxer->searched, value))
        return;
    bool magnifies = ir_ops[value->op].flags & IR_ROUNDS || ir_is(value->type, IR_BITS);
    for (int i = 0; i < value->count; i++) {
        search_value(relaxer, value->operands[i]);
        if (magnifies)
            keep_exact(relaxer, value->operands[i]);
    }
}

static void search_stmt(void *context, IrStmt *stmt) {
    for (int i = 0; i < stmt->operands.count; i++)
        search_value(context, stmt->operands.items[i]);
}

static IrValue *named_after(Relaxer *relaxer, IrValue *value, const IrValue *divisor,
                            const char *role) {
    bool is_square =
        !divisor->name && divisor->op == IR_MUL && divisor->operands[0] == divisor->operands[1];
    const char *name = is_square ? divisor->operands[0]->name : divisor->name;
    if (!value->name && !ir_is_const(value))
        value->name =
            name ? format_text(relaxer->arena, "%s%s_%s", name, is_square ? "2" : "", role) : role;
    return value;
}

static IrValue *multiply_by_inverse(Relaxer *relaxer, IrValue *dividend, IrValue *divisor) {
    IrModule *module = relaxer->rewriter.module;
    IrScalar type = divisor->type.scalar;
    IrValue *one = ir_real(module, type, 1), *size = ir_apply(module, IR_ABS, divisor, NULL, NULL);
    IrValue *least = ir_real(module, type, type == IR_F32 ? FLT_MIN : DBL_MIN);
    IrValue *scale = ir_select(module, ir_apply(module, IR_LT, size, least, NULL),
                               ir_real(module, type, type == IR_F32 ? 0x1p24 : 0x1p53), one);
    if (!ir_is_const(scale) && is_new(relaxer, &relaxer->listed, scale))
        PUSH(relaxer->arena, relaxer->scales, named_after(relaxer, scale, divisor, "scale"));
    IrValue *scaled = ir_apply(module, IR_MUL, divisor, scale, NULL);
    IrValue *inverse = ir_apply(module, IR_DIV, one, scaled, NULL);
    return ir_apply(module, IR_MUL, ir_apply(module, IR_MUL, dividend, scale, NULL),
                    named_after(relaxer, inverse, divisor, "inverse"), NULL);
}

static bool is_fusable(const IrValue *value) {
    return value->op == IR_MUL && !ir_is_invariant(value);
}

static IrValue *negated_if(IrModule *module, bool negates, IrValue *value) {
    return negates ? ir_apply(module, IR_NEG, value, NULL, NULL) : value;
}

/* NULL if neither operand is a product, or if they are equal and so must cancel. */
static IrValue *fuse(IrModule *module, bool subtracts, IrValue *a, IrValue *b) {
    if (a == b || (!is_fusable(a) && !is_fusable(b)))
        return NULL;
    if (!is_fusable(b))
        return ir_apply(module, IR_MULADD, a->operands[0], a->operands[1],
                        negated_if(module, subtracts, b));
    int hoisted = ir_is_invariant(b->operands[1]);
    return ir_apply(module, IR_MULADD, negated_if(module, subtracts, b->operands[hoisted]),
                    b->operands[!hoisted], a);
}

static IrValue *relax_value(Rewriter *rewriter, IrValue *value, IrValue *const *operands) {
    Relaxer *relaxer = (Relaxer *)rewriter;
    IrValue *relaxed = NULL;
    if (ir_is(value->type, IR_FLOAT) && !ir_is_invariant(value) &&
        !map_get(&relaxer->exact, value)) {
        if (value->op == IR_DIV && ir_is_invariant(operands[1]))
            relaxed = multiply_by_inverse(relaxer, operands[0], operands[1]);
        else if (value->op == IR_ADD || value->op == IR_SUB)
            relaxed = fuse(rewriter->module, value->op == IR_SUB, operands[0], operands[1]);
    }
    if (!relaxed)
        return ir_rebuild(rewriter->module, value, operands);
    if (!relaxed->name && !ir_is_const(relaxed))
        relaxed->name = value->name;
    return relaxed;
}

static void relax_stmt(void *context, IrStmt *stmt) {
    rewrite_list(context, &stmt->operands);
}

IrValues relax_arithmetic(IrModule *module, IrFunction *kernel) {
    Relaxer relaxer = {.rewriter = {.module = module, .rule = relax_value},
                       .arena = &module->workspace->arena};
    visit_segment(whole_block(kernel->body), note_write, &relaxer);
    visit_segment(whole_block(kernel->body), search_stmt, &relaxer);
    for (int i = 0; i < kernel->results.count; i++)
        search_value(&relaxer, kernel->results.items[i]);
    visit_segment(whole_block(kernel->body), relax_stmt, &relaxer.rewriter);
    rewrite_list(&relaxer.rewriter, &kernel->results);
    return relaxer.scales;
}
