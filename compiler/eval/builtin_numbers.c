/* Arithmetic and comparisons of the primitive numbers, with Julia's promotion. */
#include "eval/builtins.h"

#include "eval/errors.h"
#include "eval/inference.h"
#include "eval/types.h"
#include "eval/values.h"

#include <string.h>

static IrValue *binary(Evaluator *ev, IrOp op, IrValue *a, IrValue *b) {
    return ir_apply(ev->ir, op, a, b, NULL);
}

static bool all_plain(const Evaluator *ev, const Args *args) {
    for (int i = 0; i < args->values.count; i++)
        if (!is_number(ev, args->values.items[i], IR_PLAIN))
            return false;
    return true;
}

static IrScalar promoted(IrScalar a, IrScalar b) {
    const IrScalarInfo *x = &ir_scalars[a], *y = &ir_scalars[b];
    if (a == IR_BOOL || b == IR_BOOL)
        return a == b ? IR_I64 : a == IR_BOOL ? b : a;
    if ((x->class == IR_FLOAT) != (y->class == IR_FLOAT))
        return x->class == IR_FLOAT ? a : b;
    if (x->bits != y->bits)
        return x->bits > y->bits ? a : b;
    return x->class == IR_UNSIGNED ? a : b;
}

static void warn_of_widening(Evaluator *ev, const IrValue *operand, IrScalar result) {
    Activation *activation = ev->place.activation;
    if (result != IR_F64 || operand->type.scalar != IR_F32 || ir_is_const(operand) ||
        !activation->kernel || activation->kernel->number_type != ev->types.scalars[IR_F32] ||
        activation->has_warned)
        return;
    activation->has_warned = true;
    warn(ev,
         "this Float32 kernel computes in Float64, which is slower; convert the Float64 operand "
         "with `Float32(x)`");
}

/* `false` is a strong zero: times anything, even NaN, it gives a zero. */
static IrValue *scale_by_bool(Evaluator *ev, IrValue *flag, IrValue *factor) {
    IrValue *zero = binary(ev, IR_COPYSIGN, ir_real(ev->ir, factor->type.scalar, 0), factor);
    return ir_select(ev->ir, flag, factor, zero);
}

static IrValue *arithmetic(Evaluator *ev, IrOp op, IrValue *a, IrValue *b) {
    IrScalar scalar = promoted(a->type.scalar, b->type.scalar);
    if (op == IR_MUL && (a->type.scalar == IR_BOOL || b->type.scalar == IR_BOOL)) {
        if (a->type.scalar == b->type.scalar)
            return binary(ev, IR_AND, a, b);
        if (ir_scalars[scalar].class == IR_FLOAT)
            return a->type.scalar == IR_BOOL ? scale_by_bool(ev, a, b) : scale_by_bool(ev, b, a);
    }
    if (op == IR_DIV && ir_scalars[scalar].class != IR_FLOAT)
        scalar = IR_F64;
    warn_of_widening(ev, a, scalar);
    warn_of_widening(ev, b, scalar);
    return binary(ev, op, ir_convert(ev->ir, scalar, a), ir_convert(ev->ir, scalar, b));
}

static Value *fold_left(Evaluator *ev, IrOp op, const Args *args) {
    if (!all_plain(ev, args))
        return NULL;
    IrValue *result = args->values.items[0]->ir;
    if (args->values.count == 1 && op != IR_MUL) {
        result = ir_convert(ev->ir, promoted(result->type.scalar, IR_BOOL), result);
        result = op == IR_SUB ? ir_apply(ev->ir, IR_NEG, result, NULL, NULL) : result;
    }
    for (int i = 1; i < args->values.count; i++)
        result = arithmetic(ev, op, result, args->values.items[i]->ir);
    return make_scalar(ev, result);
}

static Value *builtin_add(Evaluator *ev, const Args *args) {
    return fold_left(ev, IR_ADD, args);
}

static Value *builtin_subtract(Evaluator *ev, const Args *args) {
    return fold_left(ev, IR_SUB, args);
}

static Value *builtin_multiply(Evaluator *ev, const Args *args) {
    return fold_left(ev, IR_MUL, args);
}

static Value *builtin_divide(Evaluator *ev, const Args *args) {
    return fold_left(ev, IR_DIV, args);
}

/* Whether converting an integer to this float type may change its value. */
static bool may_round(const IrValue *integer, IrScalar real) {
    int64_t limit = INT64_C(1) << (real == IR_F32 ? 24 : 53);
    if (ir_is_const(integer))
        return integer->integer > limit ||
               integer->integer < (ir_is(integer->type, IR_UNSIGNED) ? 0 : -limit);
    return ir_scalars[integer->type.scalar].bits >= ir_scalars[real].bits;
}

/* Julia compares an integer with a float by their exact values. If the rounded integer equals the
 * float, that is a whole number, so the integers decide; it is too large only by rounding up. */
static IrValue *compare_exactly(Evaluator *ev, IrOp op, IrValue *a, IrValue *b, bool a_is_integer) {
    IrModule *ir = ev->ir;
    IrValue *x = ir_convert(ir, IR_F64, a), *y = ir_convert(ir, IR_F64, b);
    IrScalar whole = (a_is_integer ? a : b)->type.scalar;
    IrValue *limit = ir_real(ir, IR_F64, whole == IR_U64 ? 0x1p64 : 0x1p63);
    IrValue *if_too_large = ir_bool(ir, op == IR_NE || (op != IR_EQ && a_is_integer));
    IrValue *if_tied =
        ir_select(ir, binary(ev, IR_EQ, a_is_integer ? y : x, limit), if_too_large,
                  binary(ev, op, ir_convert(ir, whole, a), ir_convert(ir, whole, b)));
    return ir_select(ir, binary(ev, IR_EQ, x, y), if_tied, binary(ev, op, x, y));
}

static bool is_small_real(const IrValue *value) {
    return ir_is_const(value) && value->real > -0x1p53 && value->real < 0x1p53;
}

static IrValue *compare(Evaluator *ev, IrOp op, IrValue *a, IrValue *b) {
    IrScalar scalar = promoted(a->type.scalar, b->type.scalar);
    if (a->type.scalar == IR_BOOL && b->type.scalar == IR_BOOL && (op == IR_EQ || op == IR_NE))
        return binary(ev, op, a, b);
    if (ir_is(a->type, IR_FLOAT) != ir_is(b->type, IR_FLOAT)) {
        IrValue *integer = ir_is(a->type, IR_FLOAT) ? b : a, *real = integer == a ? b : a;
        bool is_index = integer->op == IR_INDEX || integer->op == IR_EXTENT;
        if (may_round(integer, IR_F64) && !is_index && !is_small_real(real))
            return compare_exactly(ev, op, a, b, integer == a);
        scalar = may_round(integer, scalar) ? IR_F64 : scalar;
    }
    IrValue *holds = binary(ev, op, ir_convert(ev->ir, scalar, a), ir_convert(ev->ir, scalar, b));
    if (ir_scalars[scalar].class != IR_UNSIGNED ||
        !(ir_is(a->type, IR_SIGNED) || ir_is(b->type, IR_SIGNED)))
        return holds;
    IrValue *signed_side = ir_is(a->type, IR_SIGNED) ? a : b;
    IrValue *is_negative =
        binary(ev, IR_LT, signed_side, ir_integer(ev->ir, signed_side->type.scalar, 0));
    return ir_select(ev->ir, is_negative,
                     ir_bool(ev->ir, op == IR_NE || (op != IR_EQ && signed_side == a)), holds);
}

static Value *comparison(Evaluator *ev, IrOp op, const Args *args) {
    if (!all_plain(ev, args))
        return NULL;
    Value *a = args->values.items[0], *b = args->values.items[1];
    infer_compared(ev, a, b);
    return make_scalar(ev, compare(ev, op, a->ir, b->ir));
}

static Value *builtin_equal(Evaluator *ev, const Args *args) {
    return comparison(ev, IR_EQ, args);
}

static Value *builtin_unequal(Evaluator *ev, const Args *args) {
    return comparison(ev, IR_NE, args);
}

static Value *builtin_maximum(Evaluator *ev, const Args *args) {
    bool are_alike =
        is_number(ev, ARGUMENT(0), IR_NUMBER) && ARGUMENT(0)->type == ARGUMENT(1)->type;
    return are_alike ? make_scalar(ev, binary(ev, IR_MAX, ARGUMENT(0)->ir, ARGUMENT(1)->ir)) : NULL;
}

static Value *builtin_not(Evaluator *ev, const Args *args) {
    return is_number(ev, ARGUMENT(0), IR_LOGICAL)
               ? make_scalar(ev, ir_apply(ev->ir, IR_NOT, ARGUMENT(0)->ir, NULL, NULL))
               : NULL;
}

static Value *builtin_less(Evaluator *ev, const Args *args) {
    return comparison(ev, IR_LT, args);
}

static Value *builtin_at_most(Evaluator *ev, const Args *args) {
    return comparison(ev, IR_LE, args);
}

/* _apply(:name, operands...): an operation of the IR's table, on operands of one type. */
static Value *builtin_apply(Evaluator *ev, const Args *args) {
    const char *name = args->values.items[0]->ir->string.bytes;
    IrOp op = 0;
    while (op < IR_OP_COUNT - 1 && strcmp(ir_ops[op].name, name) != 0)
        op++;
    IrValue *operands[3] = {0};
    for (int i = 1; i < args->values.count; i++) {
        Value *operand = args->values.items[i];
        if (!is_number(ev, operand, ir_ops[op].class) ||
            operand->type != args->values.items[1]->type)
            fail(ev, "`%s` is not defined for %s", name, describe(ev, operand));
        operands[i - 1] = operand->ir;
    }
    return make_scalar(ev, ir_apply(ev->ir, op, operands[0], operands[1], operands[2]));
}

/* _convert(T, x) converts as C does, with no check. */
static Value *builtin_convert(Evaluator *ev, const Args *args) {
    IrScalar scalar = scalar_of(ev, ARGUMENT(0));
    return make_scalar(ev, ir_convert(ev->ir, scalar, args->values.items[1]->ir));
}

static Value *builtin_bitcast(Evaluator *ev, const Args *args) {
    IrScalar scalar = scalar_of(ev, ARGUMENT(0));
    return make_scalar(ev, ir_bitcast(ev->ir, scalar, args->values.items[1]->ir));
}

static Value *builtin_promoted(Evaluator *ev, const Args *args) {
    return ev->types.scalars[promoted(scalar_of(ev, ARGUMENT(0)), scalar_of(ev, ARGUMENT(1)))];
}

static Value *builtin_bits(Evaluator *ev, const Args *args) {
    return make_int(ev, ir_scalars[scalar_of(ev, ARGUMENT(0))].bits);
}

const BuiltinEntry number_builtins[] = {
    {"+", builtin_add, 1, -1},           {"-", builtin_subtract, 1, 2},
    {"*", builtin_multiply, 1, -1},      {"/", builtin_divide, 2, 2},
    {"==", builtin_equal, 2, 2},         {"!=", builtin_unequal, 2, 2},
    {"max", builtin_maximum, 2, 2},      {"!", builtin_not, 1, 1},
    {"<", builtin_less, 2, 2},           {"<=", builtin_at_most, 2, 2},
    {"_apply", builtin_apply, 2, 4},     {"_convert", builtin_convert, 2, 2},
    {"_bitcast", builtin_bitcast, 2, 2}, {"_promoted", builtin_promoted, 2, 2},
    {"_bits", builtin_bits, 1, 1},       {0},
};
