/* A slot is a variable, or a result that the function owns. One backward analysis finds where
 * each slot is live, and it is released wherever it stops being so. Releasing empties a slot, so
 * one that is dead holds nothing, and the function's clean-up may release them all. */
#include "transform/release.h"

#include "ir/build.h"
#include "ir/flow.h"

#include <string.h>

typedef struct Slot {
    int number;
    IrVariable *variable; /* or else: */
    IrValue *result;
} Slot;

typedef LIST(IrStmt *) Stmts;
typedef uint64_t *Live; /* a bit for each slot */

/* What is live where the jumps to a statement arrive. */
typedef struct Target {
    Live next, after;
    Live late; /* what a bare `break` leaves to be released after the loop */
} Target;

typedef struct Releaser {
    IrModule *module;
    Arena arena;
    IrFlow *flow;
    Map references; /* from a value to the IrValues: the counted results that it uses */
    Map slot_of, targets;
    LIST(Slot *) slots;
    Stmts swaps, spare; /* SETs that become swaps, in their order, and those left over */
    int words;
    bool has_grown, inserts;
} Releaser;

static const IrValues *references_in(Releaser *releaser, IrValue *value) {
    IrValues *found = map_get(&releaser->references, value);
    if (found)
        return found;
    found = NEW(&releaser->arena, IrValues);
    map_put(&releaser->arena, &releaser->references, value, found);
    if (value->op == IR_RESULT && ir_is_counted(value->type))
        PUSH(&releaser->arena, *found, value);
    for (int i = 0; value->anchor && i < value->count; i++) {
        const IrValues *inner = references_in(releaser, value->operands[i]);
        for (int j = 0; j < inner->count; j++) {
            int at = 0;
            while (at < found->count && found->items[at] != inner->items[j])
                at++;
            if (at == found->count)
                PUSH(&releaser->arena, *found, inner->items[j]);
        }
    }
    return found;
}

/* A GET only borrows, unless the variable changes while its result is still needed. */
static void copy_stale(Releaser *releaser, const IrValues *values, const IrPoint *point) {
    for (int i = 0; i < values->count; i++) {
        const IrValues *references = references_in(releaser, values->items[i]);
        for (int j = 0; j < references->count; j++) {
            IrStmt *maker = references->items[j]->anchor;
            if (maker->kind == IR_GET && !ir_is_current(releaser->flow, maker, point))
                maker->transfer = IR_COPY;
        }
    }
}

static bool is_set(const IrStmt *stmt) {
    return stmt && stmt->kind == IR_SET;
}

/* The only SET of a variable among those from `first` on, if it takes what another variable held
 * before them all. */
static IrStmt *rotating_set(Releaser *releaser, IrStmt *first, const IrVariable *variable) {
    IrStmt *found = NULL;
    for (IrStmt *stmt = first; is_set(stmt); stmt = stmt->next) {
        if (stmt->variable == variable && found)
            return NULL;
        found = stmt->variable == variable ? stmt : found;
    }
    const IrValue *value = found ? found->operands.items[0] : NULL;
    return value && ir_variable_read(value) && ir_variable_read(value) != variable &&
                   ir_is_current(releaser->flow, value->anchor, ir_point(releaser->flow, first))
               ? found
               : NULL;
}

/* Marks a cycle such as `A, B, C = B, C, A` among the SETs from `first` on. It takes one swap
 * fewer than it has members. */
static void find_cycle(Releaser *releaser, IrStmt *first, const IrStmt *start) {
    enum { LONGEST_CYCLE = 16 };
    IrStmt *cycle[LONGEST_CYCLE];
    const IrVariable *variable = start->variable;
    int length = 0;
    do {
        IrStmt *set = length < LONGEST_CYCLE ? rotating_set(releaser, first, variable) : NULL;
        if (!set)
            return;
        cycle[length++] = set;
        variable = ir_variable_read(set->operands.items[0]);
    } while (variable != start->variable);
    for (int i = 0; i < length; i++) {
        cycle[i]->transfer = IR_SWAP;
        PUSH(&releaser->arena, *(i < length - 1 ? &releaser->swaps : &releaser->spare), cycle[i]);
    }
}

static void add_slot(Releaser *releaser, const void *key, Slot slot) {
    if (map_get(&releaser->slot_of, key))
        return;
    slot.number = releaser->slots.count;
    Slot *added = arena_copy(&releaser->arena, &slot, sizeof slot);
    PUSH(&releaser->arena, releaser->slots, added);
    map_put(&releaser->arena, &releaser->slot_of, key, added);
}

static void survey_block(Releaser *releaser, const IrBlock *block) {
    IrStmt *first_set = NULL;
    EACH_STMT (stmt, block) {
        first_set = !is_set(stmt) ? NULL : first_set ? first_set : stmt;
        if ((is_set(stmt) || stmt->kind == IR_GET) && ir_is_counted(stmt->variable->type)) {
            add_slot(releaser, stmt->variable, (Slot){.variable = stmt->variable});
            if (is_set(stmt) && stmt->transfer != IR_SWAP)
                find_cycle(releaser, first_set, stmt);
        }
        for (int i = 0; i < stmt->results.count; i++)
            if (ir_is_counted(stmt->results.items[i]->type))
                add_slot(releaser, stmt->results.items[i],
                         (Slot){.result = stmt->results.items[i]});
        if (stmt->transfer != IR_SWAP)
            copy_stale(releaser, &stmt->operands, ir_point(releaser->flow, stmt));
        if (stmt->kind == IR_FOR)
            copy_stale(releaser, &stmt->operands, ir_end_point(releaser->flow, stmt->body));
        if (stmt->body)
            survey_block(releaser, stmt->body);
        if (stmt->otherwise)
            survey_block(releaser, stmt->otherwise);
    }
}

/* Swaps go after the SETs beside them, which may still read the variables as they were. */
static void arrange_swaps(Releaser *releaser) {
    for (int i = 0; i < releaser->spare.count; i++)
        ir_remove(releaser->spare.items[i]);
    for (int i = 0; i < releaser->swaps.count; i++) {
        IrStmt *swap = releaser->swaps.items[i], *last = swap;
        while (is_set(last->next))
            last = last->next;
        if (last == swap)
            continue;
        ir_remove(swap);
        ir_insert(last->block, last, swap);
    }
}

static Live live_copy(Releaser *releaser, const uint64_t *live) {
    size_t size = sizeof *live * (size_t)releaser->words;
    return live ? arena_copy(&releaser->arena, live, size) : arena_alloc(&releaser->arena, size);
}

static void live_assign(const Releaser *releaser, Live live, const uint64_t *other) {
    memcpy(live, other, sizeof *live * (size_t)releaser->words);
}

/* Returns whether that added anything. */
static bool live_join(const Releaser *releaser, Live live, const uint64_t *other) {
    uint64_t added = 0;
    for (int i = 0; i < releaser->words; i++) {
        added |= other[i] & ~live[i];
        live[i] |= other[i];
    }
    return added;
}

static bool live_has(const uint64_t *live, const Slot *slot) {
    return live[slot->number / 64] >> (slot->number % 64) & 1;
}

static void live_set(Live live, const Slot *slot, bool is_live) {
    if (live_has(live, slot) != is_live)
        live[slot->number / 64] ^= UINT64_C(1) << (slot->number % 64);
}

static const Slot *slot_holding(const Releaser *releaser, const IrValue *result) {
    bool borrows = ir_variable_read(result) && result->anchor->transfer != IR_COPY;
    return map_get(&releaser->slot_of, borrows ? (const void *)ir_variable_read(result) : result);
}

static void release_after(Releaser *releaser, const Slot *slot, IrBlock *block, IrStmt *previous) {
    if (!releaser->inserts || (!block->owner && previous == block->last))
        return; /* the clean-up comes next */
    IrModule *module = releaser->module;
    IrValue *value = slot->result;
    if (slot->variable) {
        IrStmt *get = ir_stmt_new(module, IR_GET);
        get->variable = slot->variable;
        value = ir_add_result(module, get, slot->variable->type);
        ir_insert(block, previous, get);
        previous = get;
    }
    IrStmt *release = ir_stmt_new(module, IR_RELEASE);
    ir_add_operand(module, release, value);
    ir_insert(block, previous, release);
}

/* Releases what is live `before` but not `after`. */
static void release_lost(Releaser *releaser, const uint64_t *before, const uint64_t *after,
                         IrBlock *block, IrStmt *previous) {
    for (int word = releaser->words - 1; word >= 0; word--) {
        uint64_t lost = before[word] & ~after[word];
        for (int bit = 63; lost && bit >= 0; bit--)
            if (lost >> bit & 1)
                release_after(releaser, releaser->slots.items[64 * word + bit], block, previous);
    }
}

/* Notes a use by a simple statement, or by none. The last one is followed by a release. */
static void use_slot(Releaser *releaser, Live live, const Slot *slot, IrStmt *user) {
    if (user && !live_has(live, slot))
        release_after(releaser, slot, user->block, user);
    live_set(live, slot, true);
}

static void use_values(Releaser *releaser, Live live, const IrValues *values, IrStmt *user) {
    for (int i = 0; i < values->count; i++) {
        const IrValues *references = references_in(releaser, values->items[i]);
        for (int j = 0; j < references->count; j++)
            use_slot(releaser, live, slot_holding(releaser, references->items[j]), user);
    }
}

static void pass_set(Releaser *releaser, Live live, IrStmt *stmt, const Slot *slot) {
    const IrValue *value = stmt->operands.items[0];
    use_slot(releaser, live, slot, stmt);
    if (stmt->transfer == IR_SWAP) {
        use_slot(releaser, live, map_get(&releaser->slot_of, ir_variable_read(value)), stmt);
        return;
    }
    const Slot *source = value->op == IR_RESULT ? slot_holding(releaser, value) : NULL;
    if (source && releaser->inserts && !live_has(live, source))
        stmt->transfer = IR_MOVE;
    live_set(live, slot, false);
    use_values(releaser, live, &stmt->operands, NULL);
}

static void pass_simple(Releaser *releaser, Live live, IrStmt *stmt) {
    const Slot *variable =
        is_set(stmt) || stmt->kind == IR_GET ? map_get(&releaser->slot_of, stmt->variable) : NULL;
    if (variable && is_set(stmt)) {
        pass_set(releaser, live, stmt, variable);
        return;
    }
    if (variable && stmt->transfer != IR_COPY)
        return;
    for (int i = 0; i < stmt->results.count; i++) {
        const Slot *made = map_get(&releaser->slot_of, stmt->results.items[i]);
        if (made) {
            use_slot(releaser, live, made, stmt);
            live_set(live, made, false);
        }
    }
    if (variable)
        use_slot(releaser, live, variable, stmt);
    use_values(releaser, live, &stmt->operands, stmt);
}

static void pass_block(Releaser *releaser, Live live, IrBlock *block);

/* Releases on the way into a branch. Before a bare `break` that would spoil a `while`, so what was
 * made before the loop waits until after it. */
static void enter_branch(Releaser *releaser, const uint64_t *before, Live inside, IrBlock *block) {
    const IrStmt *jump = block->first;
    if (!releaser->inserts || (block->last && block->last->kind == IR_FAIL))
        return;
    if (jump && jump->kind == IR_EXIT) {
        Target *target = map_get(&releaser->targets, jump->target);
        for (int i = 0; i < releaser->words; i++) {
            target->late[i] |= before[i] & target->next[i];
            inside[i] |= target->next[i];
        }
    }
    release_lost(releaser, before, inside, block, NULL);
}

static void pass_if(Releaser *releaser, Live live, IrStmt *stmt) {
    Live taken = live_copy(releaser, live), other = live_copy(releaser, live);
    pass_block(releaser, taken, stmt->body);
    pass_block(releaser, other, stmt->otherwise);
    live_assign(releaser, live, taken);
    live_join(releaser, live, other);
    use_values(releaser, live, &stmt->operands, NULL);
    enter_branch(releaser, live, taken, stmt->body);
    if (!stmt->otherwise->first && ir_is_jump(stmt->body->last))
        release_lost(releaser, live, other, stmt->block, stmt);
    else
        enter_branch(releaser, live, other, stmt->otherwise);
}

static void pass_target(Releaser *releaser, Live live, IrStmt *stmt) {
    Target *target = map_get(&releaser->targets, stmt);
    if (!target) {
        target = NEW(&releaser->arena, Target);
        *target = (Target){live_copy(releaser, NULL), live_copy(releaser, NULL),
                           live_copy(releaser, NULL)};
        map_put(&releaser->arena, &releaser->targets, stmt, target);
    }
    live_assign(releaser, target->after, live);
    if (ir_is_loop(stmt))
        live_assign(releaser, live, target->next);
    pass_block(releaser, live, stmt->body);
    if (stmt->kind == IR_FOR) {
        release_lost(releaser, target->next, live, stmt->body, NULL);
        live_join(releaser, live, target->after);
        use_values(releaser, live, &stmt->operands, NULL);
        live_join(releaser, target->late, live);
    }
    if (ir_is_loop(stmt))
        releaser->has_grown |= live_join(releaser, target->next, live);
    release_lost(releaser, target->late, target->after, stmt->block, stmt);
}

/* Turns what is live after a block into what is live before it. */
static void pass_block(Releaser *releaser, Live live, IrBlock *block) {
    for (IrStmt *stmt = block->last; stmt; stmt = stmt->previous) {
        if (stmt->kind == IR_FAIL) {
            memset(live, 0, sizeof *live * (size_t)releaser->words);
            use_values(releaser, live, &stmt->operands, NULL);
        } else if (ir_is_jump(stmt)) {
            const Target *target = map_get(&releaser->targets, stmt->target);
            live_assign(releaser, live, stmt->kind == IR_EXIT ? target->after : target->next);
        } else if (stmt->kind == IR_IF) {
            pass_if(releaser, live, stmt);
        } else if (stmt->body) {
            pass_target(releaser, live, stmt);
        } else {
            pass_simple(releaser, live, stmt);
        }
    }
}

static void release_in(IrModule *module, IrFunction *function) {
    Releaser releaser = {.module = module};
    releaser.flow = ir_flow_new(&releaser.arena, function->body);
    survey_block(&releaser, function->body);
    copy_stale(&releaser, &function->results, ir_end_point(releaser.flow, function->body));
    arrange_swaps(&releaser);
    releaser.words = (releaser.slots.count + 63) / 64;
    for (bool is_settled = false; releaser.words && !releaser.inserts;) {
        releaser.inserts = is_settled;
        releaser.has_grown = false;
        Live live = live_copy(&releaser, NULL);
        use_values(&releaser, live, &function->results, NULL);
        pass_block(&releaser, live, function->body);
        is_settled = !releaser.has_grown;
    }
    arena_free(&releaser.arena);
}

void insert_releases(IrModule *module) {
    for (int i = 0; i < module->functions.count; i++)
        if (!module->functions.items[i]->rank)
            release_in(module, module->functions.items[i]);
}
