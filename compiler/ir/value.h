/* Makes pure values. Each function folds constants, simplifies where no bit of the result can
 * change, and returns the one value that stands for the expression.
 *
 * Integer sums are kept as `x + constant`, so that `(i + 1) - 2` is ADD(i, -1). */
#ifndef IR_VALUE_H
#define IR_VALUE_H

#include "ir/ir.h"

IrValue *ir_integer(IrModule *module, IrScalar scalar, int64_t integer);
IrValue *ir_real(IrModule *module, IrScalar scalar, double real);
IrValue *ir_bool(IrModule *module, bool truth);
IrValue *ir_string(IrModule *module, const char *bytes, int length);
IrValue *ir_element_type(IrModule *module, IrScalar scalar);

/* A twin of a constant, which is printed by this name. */
IrValue *ir_named_const(IrModule *module, const IrValue *constant, Name name);
bool ir_same_const(const IrValue *a, const IrValue *b);

/* An operation with a fixed number of operands; those beyond it are NULL. */
IrValue *ir_apply(IrModule *module, IrOp op, IrValue *a, IrValue *b, IrValue *c);
IrValue *ir_select(IrModule *module, IrValue *condition, IrValue *chosen, IrValue *otherwise);
IrValue *ir_convert(IrModule *module, IrScalar scalar, IrValue *value);
IrValue *ir_bitcast(IrModule *module, IrScalar scalar, IrValue *value);
IrValue *ir_extent(IrModule *module, IrValue *array, int axis);
IrValue *ir_list(IrModule *module, IrScalar scalar, IrValue *const *items, int count);

/* The same operation as `value` on other operands. */
IrValue *ir_rebuild(IrModule *module, IrValue *value, IrValue *const *operands);

/* A new PARAM, INDEX or RESULT, which equals no other value. */
IrValue *ir_leaf(IrModule *module, IrOp op, IrType type, int position);

#endif
