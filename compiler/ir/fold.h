/* Computes operations on constants, with the bits that the emitted C would give. */
#ifndef IR_FOLD_H
#define IR_FOLD_H

#include "ir/ir.h"

IrValue *ir_fold(IrModule *module, IrOp op, IrValue *const *operands);
IrValue *ir_fold_convert(IrModule *module, IrScalar scalar, const IrValue *value);
IrValue *ir_fold_bitcast(IrModule *module, IrScalar scalar, const IrValue *value);

#endif
