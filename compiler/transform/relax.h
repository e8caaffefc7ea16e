/* The liberties of --fp=relaxed: fused multiply-adds, and reciprocals of divisors that are constant
 * over a launch. They are taken here, once, so that every version of a kernel rounds alike. */
#ifndef TRANSFORM_RELAX_H
#define TRANSFORM_RELAX_H

#include "ir/ir.h"

/* The reciprocal of a subnormal overflows, so `x / d` becomes `(x * s) * (1 / (d * s))`, where s is
 * 1 unless d is that small. Returns each such s, which a fast version may assume to be 1. */
IrValues relax_arithmetic(IrModule *module, IrFunction *kernel);

#endif
