#include "schedule/neighbours.h"

#include "analysis/affine.h"
#include "analysis/segments.h"

enum { LEAST_LOADS = 3, FARTHEST = 99, NAMED_AXES = 3 };

/* False unless each index is used once, with a small offset. */
static bool find_offsets(IrModule *module, const IrStmt *access, int *offsets) {
    for (int i = 0; i < ir_subscript_count(access); i++) {
        IrSubscript subscript = read_subscript(module, access->operands.items[1 + i]);
        if (i >= NAMED_AXES || subscript.scale != 1 || subscript.axis != i || subscript.least ||
            subscript.offset < -FARTHEST || subscript.offset > FARTHEST)
            return false;
        offsets[i] = (int)subscript.offset;
    }
    return true;
}

static void name_load(IrModule *module, const IrStmt *load, const int *centre) {
    IrValue *array = load->operands.items[0], *result = load->results.items[0];
    int offsets[NAMED_AXES];
    if (result->name || !array->name || !find_offsets(module, load, offsets))
        return;
    Text place = {.arena = &module->workspace->arena};
    for (int d = 0; d < ir_subscript_count(load); d++) {
        int distance = offsets[d] - centre[d];
        if (distance)
            text_printf(&place, "_%c%c", "xyz"[d], distance > 0 ? 'p' : 'm');
        if (distance * distance > 1)
            text_printf(&place, "%d", distance > 0 ? distance : -distance);
    }
    result->name =
        format_text(place.arena, "%s%s", array->name, place.length ? text_string(&place) : "_here");
}

static void name_loads_of_store(void *module, IrStmt *store) {
    int centre[NAMED_AXES] = {0}, count = 0;
    if (store->kind != IR_STORE || !find_offsets(module, store, centre))
        return;
    const IrStmt *first = store;
    for (; first->previous && first->previous->kind == IR_LOAD; first = first->previous)
        count++;
    for (; count >= LEAST_LOADS && first != store; first = first->next)
        name_load(module, first, centre);
}

void name_neighbours(IrModule *module, IrFunction *kernel) {
    visit_segment(whole_block(kernel->body), name_loads_of_store, module);
}
