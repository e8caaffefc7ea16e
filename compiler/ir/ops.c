#include "ir/ops.h"

const IrScalarInfo ir_scalars[IR_SCALAR_COUNT] = {
#define X(constant, name, bits, class) {name, bits, class},
    IR_SCALARS(X)
#undef X
};

const IrOpInfo ir_ops[IR_OP_COUNT] = {
#define X(constant, name, operands, class, flags) {name, operands, class, flags},
    IR_OPS(X)
#undef X
};
