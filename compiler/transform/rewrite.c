#include "transform/rewrite.h"

#include "ir/value.h"

void rewrite_as(Rewriter *rewriter, const IrValue *value, IrValue *replacement) {
    map_put(&rewriter->module->workspace->arena, &rewriter->done, value, replacement);
}

IrValue *rewrite_value(Rewriter *rewriter, IrValue *value) {
    IrValue *result = map_get(&rewriter->done, value);
    if (result || !value->count)
        return result ? result : value;
    IrValue **operands = NEW_ARRAY(&rewriter->module->workspace->arena, IrValue *, value->count);
    for (int i = 0; i < value->count; i++)
        operands[i] = rewrite_value(rewriter, value->operands[i]);
    result = rewriter->rule ? rewriter->rule(rewriter, value, operands)
                            : ir_rebuild(rewriter->module, value, operands);
    rewrite_as(rewriter, value, result);
    return result;
}

void rewrite_list(Rewriter *rewriter, IrValues *values) {
    for (int i = 0; i < values->count; i++)
        values->items[i] = rewrite_value(rewriter, values->items[i]);
}
