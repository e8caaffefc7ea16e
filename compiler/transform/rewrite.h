/* Replaces values inside expressions, visiting each shared operand once. */
#ifndef TRANSFORM_REWRITE_H
#define TRANSFORM_REWRITE_H

#include "ir/ir.h"

/* Starts as `{.module = module}`. */
typedef struct Rewriter {
    IrModule *module;
    /* What an operation becomes, given its rewritten operands. If NULL, it stays what it is. */
    IrValue *(*rule)(struct Rewriter *rewriter, IrValue *value, IrValue *const *operands);
    Map done;
} Rewriter;

/* Holds for expressions that have not been rewritten yet. */
void rewrite_as(Rewriter *rewriter, const IrValue *value, IrValue *replacement);

IrValue *rewrite_value(Rewriter *rewriter, IrValue *value);
void rewrite_list(Rewriter *rewriter, IrValues *values);

#endif
