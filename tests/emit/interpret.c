#include "interpret.h"

#include <inttypes.h>
#include <string.h>

typedef struct Array {
    int64_t extents[IR_MAX_RANK], *elements;
} Array;

/* What a value or variable holds is a constant IrValue or an Array. */
typedef struct Machine {
    IrModule *module;
    Arena *arena;
    Map contents;
    Text output;
} Machine;

static void *evaluate(Machine *machine, IrValue *value) {
    if (!value->count)
        return ir_is_const(value) ? value : map_get(&machine->contents, value);
    if (value->op == IR_EXTENT) {
        const Array *array = evaluate(machine, value->operands[0]);
        return ir_integer(machine->module, IR_I64, array->extents[value->integer]);
    }
    IrValue *operands[3];
    for (int i = 0; i < value->count; i++)
        operands[i] = evaluate(machine, value->operands[i]);
    return ir_rebuild(machine->module, value, operands);
}

static int64_t integer(Machine *machine, IrValue *value) {
    return ((const IrValue *)evaluate(machine, value))->integer;
}

static void put(Machine *machine, const void *place, void *content) {
    map_put(machine->arena, &machine->contents, place, content);
}

static int64_t *element(Machine *machine, const IrStmt *access) {
    const Array *array = evaluate(machine, access->operands.items[0]);
    int64_t offset = 0;
    for (int i = access->operands.count - 1 - (access->kind == IR_STORE); i > 0; i--)
        offset = offset * array->extents[i - 1] + integer(machine, access->operands.items[i]) - 1;
    return &array->elements[offset];
}

static void run_routine(Machine *machine, const IrStmt *stmt) {
    const IrValue *list = stmt->operands.items[stmt->operands.count - 1];
    if (!strcmp(stmt->routine, "stc_print")) {
        text_printf(&machine->output, "%" PRId64 "\n", integer(machine, list->operands[0]));
        return;
    }
    Array *array = NEW(machine->arena, Array);
    int64_t count = 1;
    for (int axis = 0; axis < list->count; axis++)
        count *= array->extents[axis] = integer(machine, list->operands[axis]);
    array->elements = NEW_ARRAY(machine->arena, int64_t, count);
    put(machine, stmt->results.items[0], array);
}

/* These return the jump that is under way, or NULL. */
static const IrStmt *run_block(Machine *machine, const IrBlock *block);

static const IrStmt *run_target(Machine *machine, const IrStmt *stmt) {
    IrValue *const *operands = stmt->operands.items;
    bool counts = stmt->kind == IR_FOR;
    int64_t index = counts ? integer(machine, operands[0]) : 0;
    int64_t last = counts ? integer(machine, operands[1]) : 0;
    int64_t step = counts ? operands[2]->integer : 0;
    while (step > 0 ? index <= last : index >= last) {
        if (counts)
            put(machine, stmt->results.items[0], ir_integer(machine->module, IR_I64, index));
        const IrStmt *jump = run_block(machine, stmt->body);
        if (jump && jump->target != stmt)
            return jump;
        if ((jump && jump->kind == IR_EXIT) || stmt->kind == IR_SCOPE ||
            __builtin_add_overflow(index, step, &index))
            break;
    }
    return NULL;
}

static void run_call(Machine *machine, const IrStmt *stmt) {
    for (int i = 0; i < stmt->operands.count; i++)
        put(machine, stmt->callee->params.items[i], evaluate(machine, stmt->operands.items[i]));
    run_block(machine, stmt->callee->body);
    for (int i = 0; i < stmt->results.count; i++)
        put(machine, stmt->results.items[i], evaluate(machine, stmt->callee->results.items[i]));
}

static const IrStmt *run_block(Machine *machine, const IrBlock *block) {
    EACH_STMT (stmt, block) {
        IrValue *const *operands = stmt->operands.items, *const *results = stmt->results.items;
        const IrStmt *jump = NULL;
        switch (stmt->kind) {
        case IR_LOAD:
            put(machine, results[0], ir_integer(machine->module, IR_I64, *element(machine, stmt)));
            break;
        case IR_STORE:
            *element(machine, stmt) = integer(machine, operands[stmt->operands.count - 1]);
            break;
        case IR_GET: put(machine, results[0], map_get(&machine->contents, stmt->variable)); break;
        case IR_SET: put(machine, stmt->variable, evaluate(machine, operands[0])); break;
        case IR_IF:
            jump = run_block(machine, integer(machine, operands[0]) ? stmt->body : stmt->otherwise);
            break;
        case IR_EXIT:
        case IR_CONTINUE: return stmt;
        case IR_CALL: run_call(machine, stmt); break;
        case IR_RUNTIME: run_routine(machine, stmt); break;
        default: jump = run_target(machine, stmt); break;
        }
        if (jump)
            return jump;
    }
    return NULL;
}

const char *interpret(IrModule *module) {
    Arena *arena = &module->workspace->arena;
    Machine machine = {.module = module, .arena = arena, .output.arena = arena};
    run_block(&machine, module->main->body);
    return text_string(&machine.output);
}
