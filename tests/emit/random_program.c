/* random_program SEED COUNT OUT.c
 *
 * Makes COUNT random host functions in IR, prints what running them must print, and writes the C
 * that the passes and the printer make of them. */
#include "interpret.h"

#include "emit/emit.h"
#include "transform/release.h"
#include "transform/simplify.h"

#include <math.h>
#include <stdlib.h>

enum { DEEPEST_BLOCK = 4, DEEPEST_VALUE = 6, VARIABLES = 3 };

static const IrType INTEGER = {IR_I64, 0}, MATRIX = {IR_I64, 2};

typedef struct Maker {
    IrModule *module;
    Arena *arena;
    uint64_t state;
    IrBlock *block;
    IrValues scalars, arrays; /* those that are known here */
    LIST(IrVariable *) numbers, matrices;
    LIST(IrStmt *) targets;
    IrFunction *callee; /* or NULL */
} Maker;

static int pick(Maker *maker, int count) {
    maker->state = hash_mix(maker->state, 0x2545f4914f6cdd1dU) + 1;
    return (int)((maker->state >> 20) % (uint64_t)count);
}

#define ANY(maker, list) ((list).items[pick(maker, (list).count)])

/* Mostly one of the latest, so that values are used near where they are made. */
static IrValue *recent(Maker *maker, const IrValues *values) {
    int reach = pick(maker, 3) && values->count > 3 ? 3 : values->count;
    return values->items[values->count - 1 - pick(maker, reach)];
}

static IrValue *number(Maker *maker, int64_t integer) {
    return ir_integer(maker->module, IR_I64, integer);
}

static IrValue *apply(Maker *maker, IrOp op, IrValue *a, IrValue *b) {
    return ir_apply(maker->module, op, a, ir_ops[op].operands > 1 ? b : NULL, NULL);
}

static IrValue *constant(Maker *maker, IrScalar scalar) {
    static const int64_t integers[] = {0,   1,     -1,        2,         7,         -5,       64,
                                       255, 65535, INT32_MAX, INT32_MIN, INT64_MAX, INT64_MIN};
    static const double reals[] = {0.0, -0.0, 0.1, -2.5, 1e-7, 3e9, 1e19, 5e-324, INFINITY, NAN};
    if (ir_scalars[scalar].class == IR_FLOAT)
        return ir_real(maker->module, scalar, reals[pick(maker, COUNT_OF(reals))]);
    return ir_convert(maker->module, scalar,
                      number(maker, integers[pick(maker, COUNT_OF(integers))]));
}

static IrValue *scalar_value(Maker *maker, IrScalar scalar, int depth) {
    IrModule *module = maker->module;
    if (!depth) {
        IrValue *known = recent(maker, &maker->scalars);
        return pick(maker, 4) && known->depth < DEEPEST_VALUE ? ir_convert(module, scalar, known)
                                                              : constant(maker, scalar);
    }
    IrOp op = IR_ADD + pick(maker, pick(maker, 2) ? 3 : IR_LE - IR_ADD + 1);
    IrScalar from = pick(maker, 4) ? scalar : (IrScalar)pick(maker, IR_F64 + 1);
    if (scalar == IR_BOOL && pick(maker, 4)) {
        op = IR_EQ + pick(maker, 4);
        from = pick(maker, 3) ? IR_I64 : IR_F64;
    }
    IrValue *a = scalar_value(maker, from, pick(maker, depth));
    IrValue *b = scalar_value(maker, from, pick(maker, depth));
    IrValue *value =
        ir_scalars[from].class & ir_ops[op].class ? apply(maker, op, a, b)
                                                  : ir_select(
                                                        module,
                                                        scalar_value(maker, IR_BOOL, depth - 1), a,
                                                        b);
    return ir_convert(module, scalar, value);
}

static IrValue *integer(Maker *maker) {
    return scalar_value(maker, IR_I64, pick(maker, 3));
}

/* From 1 to `most`. */
static IrValue *up_to(Maker *maker, IrValue *most) {
    IrValue *positive = apply(maker, IR_AND, integer(maker), number(maker, 63));
    return apply(maker, IR_ADD, apply(maker, IR_REM, positive, most), number(maker, 1));
}

static void remember(Maker *maker, IrValue *value) {
    static const char *const names[] = {"x", "τ", "int", "status", "t1", "x_2"};
    if (!value->name && !ir_is_const(value) && !pick(maker, 4))
        value->name = names[pick(maker, COUNT_OF(names))];
    PUSH(maker->arena, *(value->type.rank ? &maker->arrays : &maker->scalars), value);
}

static IrStmt *add(Maker *maker, IrStmtKind kind, IrValue *a, IrValue *b, IrValue *c) {
    IrStmt *stmt = ir_append(maker->module, maker->block, kind);
    IrValue *operands[] = {a, b, c};
    for (int i = 0; i < 3 && operands[i]; i++)
        ir_add_operand(maker->module, stmt, operands[i]);
    return stmt;
}

/* Every bit but those of a NaN counts. */
static void add_print(Maker *maker, IrValue *value) {
    IrModule *module = maker->module;
    if (ir_is(value->type, IR_FLOAT))
        value = ir_select(module, apply(maker, IR_NE, value, value), number(maker, -1),
                          ir_bitcast(module, IR_I64, ir_convert(module, IR_F64, value)));
    value = ir_convert(module, IR_I64, value);
    add(maker, IR_RUNTIME, number(maker, 1), ir_string(module, "%s\n", 3),
        ir_list(module, IR_ITEMS, &value, 1))
        ->routine = "stc_print";
}

static IrValue *add_array(Maker *maker) {
    IrValue *extents[] = {up_to(maker, number(maker, 2)), number(maker, 2)};
    IrStmt *stmt = add(maker, IR_RUNTIME, ir_element_type(maker->module, IR_I64),
                       ir_list(maker->module, IR_INDICES, extents, 2), NULL);
    stmt->routine = "stc_array_new";
    IrValue *array = ir_add_result(maker->module, stmt, MATRIX);
    add(maker, IR_STORE, array, number(maker, 1), number(maker, pick(maker, 1000)));
    return array;
}

static void add_access(Maker *maker) {
    IrValue *array = recent(maker, &maker->arrays);
    IrValue *first =
        pick(maker, 3) ? number(maker, 1) : up_to(maker, ir_extent(maker->module, array, 0));
    IrValue *second = pick(maker, 2) ? up_to(maker, number(maker, 2)) : NULL;
    IrValue *loaded =
        ir_add_result(maker->module, add(maker, IR_LOAD, array, first, second), INTEGER);
    if (pick(maker, 2)) {
        remember(maker, loaded);
        return;
    }
    IrValue *stored = apply(maker, pick(maker, 2) ? IR_ADD : IR_XOR, loaded, integer(maker));
    ir_add_operand(maker->module, add(maker, IR_STORE, array, first, second), stored);
}

/* Reads some variables, and sets them to each other's contents or to something else. */
static void add_assignment(Maker *maker, IrVariable *const *variables) {
    IrValue *old[VARIABLES];
    int count = 1 + pick(maker, VARIABLES), first = pick(maker, VARIABLES);
    for (int i = 0; i < count; i++)
        remember(maker,
                 old[i] = ir_get(maker->module, maker->block, variables[(first + i) % VARIABLES]));
    for (int i = 0; i < count; i++) {
        IrValue *other = old[i]->type.rank ? recent(maker, &maker->arrays) : integer(maker);
        ir_set(maker->module, maker->block, variables[(first + i) % VARIABLES],
               pick(maker, 3) ? old[(i + 1) % count] : other);
    }
}

static void add_call(Maker *maker) {
    IrStmt *call = add(maker, IR_CALL, recent(maker, &maker->arrays), integer(maker), NULL);
    call->callee = maker->callee;
    remember(maker, ir_add_result(maker->module, call, MATRIX));
    remember(maker, ir_add_result(maker->module, call, INTEGER));
}

static void add_stmts(Maker *maker, int depth);

/* As the evaluator does it: the new value is used at once, but set only on the way out. */
static void add_update(Maker *maker, int depth) {
    IrVariable *variable = ANY(maker, maker->numbers);
    IrValue *old = ir_get(maker->module, maker->block, variable);
    IrValue *updated = apply(maker, IR_ADD + pick(maker, 3), old, integer(maker));
    if (!pick(maker, 4))
        remember(maker, old);
    remember(maker, updated);
    add_print(maker, updated);
    add_stmts(maker, depth + 1);
    ir_set(maker->module, maker->block, variable, updated);
}

static void add_jump(Maker *maker) {
    IrStmt *target = ANY(maker, maker->targets);
    bool is_exit = target->kind == IR_SCOPE || pick(maker, 2);
    add(maker, is_exit ? IR_EXIT : IR_CONTINUE, NULL, NULL, NULL)->target = target;
}

static void fill_block(Maker *maker, IrBlock *block, int depth) {
    Maker outer = *maker;
    IrStmt *owner = block->owner;
    maker->block = block;
    if (owner->kind != IR_IF)
        PUSH(maker->arena, maker->targets, owner);
    if (owner->kind == IR_FOR)
        remember(maker, owner->results.items[0]);
    add_stmts(maker, depth + 1);
    if (maker->targets.count && !pick(maker, 3))
        add_jump(maker);
    outer.state = maker->state;
    *maker = outer;
}

static IrStmt *add_for(Maker *maker) {
    int64_t step = (int64_t[]){1, 1, -1, 2, -7}[pick(maker, 5)];
    IrValue *start = pick(maker, 2) ? integer(maker) : number(maker, 1);
    IrValue *end = apply(maker, IR_ADD, start, number(maker, step * pick(maker, 4)));
    IrStmt *loop = add(maker, IR_FOR, start, end, number(maker, step));
    ir_add_result(maker->module, loop, INTEGER);
    return loop;
}

static IrStmt *add_loop(Maker *maker) {
    IrModule *module = maker->module;
    IrVariable *rounds = ir_variable_new(module, INTEGER, "round");
    ir_set(module, maker->block, rounds, number(maker, 0));
    IrStmt *loop = add(maker, IR_LOOP, NULL, NULL, NULL);
    IrValue *round = ir_get(module, loop->body, rounds);
    IrStmt *test = ir_append(module, loop->body, IR_IF);
    ir_add_operand(module, test, apply(maker, IR_LT, round, number(maker, 3)));
    ir_append(module, test->otherwise, IR_EXIT)->target = loop;
    ir_set(module, loop->body, rounds, apply(maker, IR_ADD, round, number(maker, 1)));
    return loop;
}

static void add_control(Maker *maker, int depth) {
    int kind = pick(maker, 6);
    IrStmt *stmt = kind == 0   ? add_for(maker)
                   : kind == 1 ? add_loop(maker)
                   : kind == 2 ? add(maker, IR_SCOPE, NULL, NULL, NULL)
                               : add(maker, IR_IF, scalar_value(maker, IR_BOOL, 2), NULL, NULL);
    fill_block(maker, stmt->body, depth);
    if (stmt->otherwise && pick(maker, 2))
        fill_block(maker, stmt->otherwise, depth);
}

static void add_stmts(Maker *maker, int depth) {
    for (int count = depth ? pick(maker, 5) : 8; count > 0; count--) {
        switch (pick(maker, depth < DEEPEST_BLOCK ? 14 : 10)) {
        case 0: remember(maker, add_array(maker)); break;
        case 1:
        case 2: add_access(maker); break;
        case 3: add_assignment(maker, maker->numbers.items); break;
        case 4: add_assignment(maker, maker->matrices.items); break;
        case 5: remember(maker, scalar_value(maker, pick(maker, IR_F64 + 1), 3)); /* fallthrough */
        case 6: add_print(maker, recent(maker, &maker->scalars)); break;
        case 7:
            remember(maker, ir_get(maker->module, maker->block, ANY(maker, maker->numbers)));
            break;
        case 8:
            remember(maker, ir_get(maker->module, maker->block, ANY(maker, maker->matrices)));
            break;
        case 9: maker->callee ? add_call(maker) : add_access(maker); break;
        case 10: add_update(maker, depth); break;
        default: add_control(maker, depth); break;
        }
    }
}

/* It takes a matrix and an integer, and gives the same. */
static IrFunction *random_function(Maker *outer, IrFunction *callee) {
    IrModule *module = outer->module;
    IrFunction *function = ir_function_new(module, "f!", (Span){0}, 0);
    Maker maker = {module, outer->arena, outer->state, function->body, .callee = callee};
    remember(&maker, ir_add_param(module, function, MATRIX, "A"));
    remember(&maker, ir_add_param(module, function, INTEGER, "n"));
    for (int i = 0; i < VARIABLES; i++) {
        PUSH(maker.arena, maker.numbers, ir_variable_new(module, INTEGER, "x"));
        PUSH(maker.arena, maker.matrices, ir_variable_new(module, MATRIX, "B"));
        ir_set(module, maker.block, maker.numbers.items[i], integer(&maker));
        ir_set(module, maker.block, maker.matrices.items[i],
               pick(&maker, 4) ? add_array(&maker) : maker.arrays.items[0]);
    }
    add_stmts(&maker, 0);
    add_print(&maker, ir_get(module, maker.block, ANY(&maker, maker.numbers)));
    PUSH(maker.arena, function->results, ir_get(module, maker.block, ANY(&maker, maker.matrices)));
    PUSH(maker.arena, function->results, integer(&maker));
    outer->state = maker.state;
    return function;
}

static IrModule *random_module(Workspace *workspace, uint64_t seed, long count) {
    IrModule *module = ir_module_new(workspace, source_new(&workspace->arena, "random", "", 0));
    module->main = ir_function_new(module, "main", (Span){0}, 0);
    Maker maker = {module, &workspace->arena, seed, module->main->body, .callee = NULL};
    remember(&maker, number(&maker, 3));
    remember(&maker, add_array(&maker));
    for (long i = 0; i < count; i++) {
        maker.callee = random_function(&maker, i % 2 ? maker.callee : NULL);
        add_call(&maker);
        add_access(&maker);
        add_print(&maker, recent(&maker, &maker.scalars));
    }
    ir_collect_functions(module);
    return module;
}

int main(int argc, char **argv) {
    FILE *file = argc == 4 ? fopen(argv[3], "w") : NULL;
    if (!file)
        return 2;
    Workspace workspace = {0};
    IrModule *module =
        random_module(&workspace, strtoull(argv[1], NULL, 10), strtol(argv[2], NULL, 10));
    fputs(interpret(module), stdout);
    const char *fault = ir_verify(module);
    simplify_module(module);
    fault = fault ? fault : ir_verify(module);
    insert_releases(module);
    fault = fault ? fault : ir_verify(module);
    Emitted emitted;
    bool is_written = !fault && emit_module(module, &(EmitOptions){.with_main = true}, &emitted) &&
                      fputs(emitted.source.bytes, file) >= 0;
    if (fault)
        fprintf(stderr, "%s\n", fault);
    arena_free(&workspace.arena);
    return fclose(file) || !is_written;
}
