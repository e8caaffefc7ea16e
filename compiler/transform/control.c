#include "ir/flow.h"
#include "transform/tidy.h"

typedef struct Tidier {
    IrModule *module;
    Arena arena;
    Map targets; /* the statements that a jump still names */
    Map deleted; /* the statements that were never reached */
    bool changed;
} Tidier;

/* Puts the statements of a block after `stmt`. */
static void splice_after(IrStmt *stmt, IrBlock *block) {
    while (block->last) {
        IrStmt *moved = block->last;
        ir_remove(moved);
        ir_insert(stmt->block, stmt, moved);
    }
}

/* The first loop, or else `scope`, whose body ends where `stmt` does; or NULL. */
static IrStmt *ending_with(const IrStmt *stmt, const IrStmt *scope) {
    while (!stmt->next && stmt->block->owner) {
        IrStmt *owner = stmt->block->owner;
        if (ir_is_loop(owner) || owner == scope)
            return owner;
        stmt = owner;
    }
    return NULL;
}

static IrStmt *innermost_loop(const IrStmt *stmt, const IrStmt *within) {
    IrStmt *owner = stmt->block->owner;
    while (owner != within && !ir_is_loop(owner))
        owner = owner->block->owner;
    return owner == within ? NULL : owner;
}

/* Prefers `break` and `continue` to `goto`, and no jump to either. Returns whether one is left. */
static bool tidy_jump(IrStmt *jump) {
    IrStmt *inner = innermost_loop(jump, jump->target);
    bool goes_to_body_end = jump->kind == IR_CONTINUE || jump->target->kind == IR_SCOPE;
    if (!goes_to_body_end)
        return true;
    if (ending_with(jump, jump->target) == jump->target)
        return false;
    IrStmt *outer = jump->kind == IR_EXIT ? ending_with(jump->target, NULL) : NULL;
    if (inner && ending_with(inner, jump->target) == jump->target) {
        jump->kind = IR_EXIT;
        jump->target = inner;
    } else if (outer) {
        jump->kind = IR_CONTINUE;
        jump->target = outer;
        return tidy_jump(jump);
    }
    return true;
}

static void swap_branches(Tidier *tidier, IrStmt *stmt) {
    IrBlock *body = stmt->body;
    stmt->body = stmt->otherwise;
    stmt->otherwise = body;
    stmt->operands.items[0] = ir_apply(tidier->module, IR_NOT, stmt->operands.items[0], NULL, NULL);
}

/* Leaves an IF with no empty body, and with no `else` after a jump. Returns whether it stays. */
static bool tidy_if(Tidier *tidier, IrStmt *stmt) {
    const IrValue *condition = stmt->operands.items[0];
    if (ir_is_const(condition) || (!stmt->body->first && !stmt->otherwise->first)) {
        splice_after(stmt,
                     ir_is_const(condition) && condition->integer ? stmt->body : stmt->otherwise);
        return false;
    }
    if (!stmt->body->first || (ir_is_jump(stmt->otherwise->last) && !ir_is_jump(stmt->body->last)))
        swap_branches(tidier, stmt);
    if (ir_is_jump(stmt->body->last) && stmt->otherwise->first) {
        splice_after(stmt, stmt->otherwise);
        tidier->changed = true;
    }
    return true;
}

static void remove_unreached(Tidier *tidier, IrBlock *block) {
    bool is_reached = true;
    EACH_STMT (stmt, block) {
        if (!is_reached) {
            ir_remove(stmt);
            map_put(&tidier->arena, &tidier->deleted, stmt, stmt);
            tidier->changed = true;
        }
        is_reached = is_reached && !ir_is_jump(stmt);
    }
}

static void tidy_block(Tidier *tidier, IrBlock *block);

/* Returns whether the statement stays. */
static bool tidy_stmt(Tidier *tidier, IrStmt *stmt) {
    switch (stmt->kind) {
    case IR_IF:
        tidy_block(tidier, stmt->body);
        tidy_block(tidier, stmt->otherwise);
        return tidy_if(tidier, stmt);
    case IR_FOR:
    case IR_LOOP: tidy_block(tidier, stmt->body); return stmt->kind == IR_LOOP || stmt->body->first;
    case IR_SCOPE:
        tidy_block(tidier, stmt->body);
        if (map_get(&tidier->targets, stmt))
            return true;
        splice_after(stmt, stmt->body);
        return false;
    case IR_EXIT:
    case IR_CONTINUE:
        if (!tidy_jump(stmt))
            return false;
        map_put(&tidier->arena, &tidier->targets, stmt->target, stmt);
        return true;
    default: return true;
    }
}

/* Goes backwards, so that a statement sees what finally follows it. */
static void tidy_block(Tidier *tidier, IrBlock *block) {
    for (IrStmt *stmt = block->last; stmt; stmt = stmt->previous) {
        if (tidy_stmt(tidier, stmt))
            continue;
        ir_remove(stmt);
        tidier->changed = true;
    }
    remove_unreached(tidier, block);
}

bool tidy_control(IrModule *module, IrFunction *function) {
    Tidier tidier = {.module = module};
    tidy_block(&tidier, function->body);
    /* A function that always fails still has results, for their types. */
    for (int i = 0; i < function->results.count; i++) {
        IrValue **result = &function->results.items[i];
        if (!(*result)->anchor || !map_get(&tidier.deleted, (*result)->anchor))
            continue;
        IrVariable *unset = ir_variable_new(module, (*result)->type, (*result)->name);
        *result = ir_get(module, function->body, unset);
        ir_remove((*result)->anchor);
        ir_insert(function->body, NULL, (*result)->anchor);
    }
    arena_free(&tidier.arena);
    return tidier.changed;
}
