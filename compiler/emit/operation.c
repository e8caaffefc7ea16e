/* Pure operations as C expressions. Where C's own operator could overflow or differ, a helper of
 * <stencilc/scalar.h> stands in. Integers narrower than 64 bits are computed on 64 and cut back. */
#include "emit/layout.h"

#include <inttypes.h>

static IrInterval bounds(Printer *printer, const IrValue *value) {
    return ir_interval(&printer->layout->intervals, value);
}

static bool is_literal(const IrValue *value) {
    return ir_is_const(value) && !value->name;
}

static Code call(Printer *printer, const char *function, const char *suffix, const IrValue *value) {
    return code_format(printer->arena, C_PRIMARY, "%s%s(%s)", function, suffix,
                       print_values(printer, value->operands, value->count));
}

static Code cast(Printer *printer, IrScalar scalar, Code code) {
    return code_format(printer->arena, C_UNARY, "(%s)%s", c_scalar_type(scalar),
                       code_at(printer->arena, code, C_UNARY));
}

static Code prefix(Printer *printer, const char *symbol, const IrValue *operand) {
    Code code = print_value(printer, operand);
    return code_format(printer->arena, C_UNARY, "%s%s", symbol,
                       code_at(printer->arena, code, *code.text == *symbol ? C_PRIMARY : C_UNARY));
}

static Code infix(Printer *printer, const IrValue *a, const char *symbol, const IrValue *b,
                  Precedence precedence, Precedence left, Precedence right) {
    const char *first = print_operand(printer, a, left);
    return code_format(printer->arena, precedence, "%s %s %s", first, symbol,
                       print_operand(printer, b, right));
}

static Code arithmetic(Printer *printer, const IrValue *value) {
    static const char *const symbols[IR_OP_COUNT] = {
        [IR_ADD] = "+", [IR_SUB] = "-",  [IR_MUL] = "*",
        [IR_DIV] = "/", [IR_QUOT] = "/", [IR_REM] = "%"};
    const IrValue *a = value->operands[0], *b = value->operands[1];
    if (value->op == IR_ADD && is_literal(b)) {
        const char *number = c_number(printer->arena, b).text;
        if (*number == '-')
            return code_format(printer->arena, C_SUM, "%s - %s", print_operand(printer, a, C_SUM),
                               number + 1);
    }
    Precedence precedence = value->op == IR_ADD || value->op == IR_SUB ? C_SUM : C_PRODUCT;
    return infix(printer, a, symbols[value->op], b, precedence, precedence, precedence + 1);
}

static Code bitwise(Printer *printer, const IrValue *value, const char *symbol) {
    return infix(printer, value->operands[0], symbol, value->operands[1], C_BITS, C_UNARY, C_UNARY);
}

static Code logic(Printer *printer, const IrValue *value) {
    const IrValue *a = value->operands[0], *b = value->operands[value->count - 1];
    if (value->op == IR_NOT)
        return prefix(printer, "!", a);
    if (value->op == IR_XOR)
        return infix(printer, a, "!=", b, C_COMPARISON, C_PRIMARY, C_PRIMARY);
    Precedence own = value->op == IR_AND ? C_AND : C_OR;
    return infix(printer, a, own == C_AND ? "&&" : "||", b, own,
                 a->op == value->op ? own : C_COMPARISON, b->op == value->op ? own : C_COMPARISON);
}

/* People put what changes most on the left of a comparison. */
static int restlessness(const IrValue *value) {
    return ir_is_const(value) ? 0 : value->axes || ir_variable_read(value) ? 2 : 1;
}

static Code comparison(Printer *printer, const IrValue *value) {
    const IrValue *a = value->operands[0], *b = value->operands[1];
    bool is_equality = value->op == IR_EQ || value->op == IR_NE;
    if (is_equality && a == b)
        return code_format(printer->arena, C_UNARY, "%sstc_is_nan(%s)",
                           value->op == IR_EQ ? "!" : "", print_value(printer, a).text);
    bool flips = restlessness(a) < restlessness(b);
    const char *symbol = is_equality          ? (value->op == IR_EQ ? "==" : "!=")
                         : value->op == IR_LT ? (flips ? ">" : "<")
                                              : (flips ? ">=" : "<=");
    Precedence least = a->type.scalar == IR_BOOL ? C_PRIMARY : C_SUM;
    return infix(printer, flips ? b : a, symbol, flips ? a : b, C_COMPARISON, least, least);
}

static Code real_operation(Printer *printer, const IrValue *value) {
    bool is_narrow = value->type.scalar == IR_F32;
    const char *name = ir_ops[value->op].name;
    switch (value->op) {
    case IR_NEG: return prefix(printer, "-", value->operands[0]);
    case IR_ABS: return call(printer, "fabs", is_narrow ? "f" : "", value);
    case IR_MIN:
    case IR_MAX:
    case IR_MULADD:
        return call(printer, format_text(printer->arena, "stc_%s", name),
                    is_narrow ? "_f32" : "_f64", value);
    default:
        return ir_ops[value->op].flags & IR_LIBM ? call(printer, name, is_narrow ? "f" : "", value)
                                                 : arithmetic(printer, value);
    }
}

static Code shift(Printer *printer, const IrValue *value) {
    const IrValue *a = value->operands[0], *count = value->operands[1];
    int mask = ir_scalars[value->type.scalar].bits - 1;
    const char *shifted = print_operand(printer, a, C_UNARY);
    const char *places = is_literal(count)
                             ? format_text(printer->arena, "%d", (int)(count->integer & mask))
                             : format_text(printer->arena, "(%s & %d)",
                                           print_operand(printer, count, C_UNARY), mask);
    bool is_right = value->op == IR_SHR;
    if (!is_right && value->type.scalar != IR_U64)
        return code_format(printer->arena, C_PRIMARY, "stc_shl(%s, %s)", shifted, places);
    return code_format(printer->arena, C_BITS, "%s %s %s",
                       is_literal(a) ? cast(printer, a->type.scalar, (Code){shifted, C_UNARY}).text
                                     : shifted,
                       is_right ? ">>" : "<<", places);
}

static bool is_safe_divisor(Printer *printer, const IrValue *divisor) {
    if (divisor->type.scalar == IR_U64)
        return ir_is_const(divisor) && divisor->integer;
    return bounds(printer, divisor).least > 0 || bounds(printer, divisor).most < -1;
}

static Code integer_operation(Printer *printer, const IrValue *value) {
    bool is_u64 = value->type.scalar == IR_U64;
    bool is_exact = is_u64 || !bounds(printer, value).may_wrap;
    const char *helper = format_text(printer->arena, "stc_%s", ir_ops[value->op].name);
    switch (value->op) {
    case IR_AND: return bitwise(printer, value, "&");
    case IR_OR: return bitwise(printer, value, "|");
    case IR_XOR: return bitwise(printer, value, "^");
    case IR_NOT: return prefix(printer, "~", value->operands[0]);
    case IR_SHL:
    case IR_SHR: return shift(printer, value);
    case IR_MIN:
    case IR_MAX: return call(printer, helper, is_u64 ? "_u64" : "", value);
    case IR_ABS:
        return is_u64 ? print_value(printer, value->operands[0]) : call(printer, helper, "", value);
    case IR_NEG:
        return is_exact ? prefix(printer, "-", value->operands[0])
                        : call(printer, helper, "", value);
    case IR_QUOT:
    case IR_REM:
        return is_safe_divisor(printer, value->operands[1])
                   ? arithmetic(printer, value)
                   : call(printer, helper, is_u64 ? "_u64" : "", value);
    default: return is_exact ? arithmetic(printer, value) : call(printer, helper, "", value);
    }
}

static Code convert(Printer *printer, const IrValue *value) {
    const IrValue *operand = value->operands[0];
    IrScalar scalar = value->type.scalar;
    if (scalar == IR_BOOL)
        return code_format(printer->arena, C_COMPARISON, "%s != 0",
                           print_operand(printer, operand, C_SUM));
    Code code = print_value(printer, operand);
    if (!ir_is(operand->type, IR_FLOAT) || ir_is(value->type, IR_FLOAT))
        return cast(printer, scalar, code);
    if (ir_scalars[scalar].bits == 64)
        return code_format(printer->arena, C_PRIMARY, "stc_to_%s(%s)", ir_scalars[scalar].name,
                           code.text);
    IrInterval type = bounds(printer, value);
    return cast(printer, scalar,
                code_format(printer->arena, C_PRIMARY, "stc_to_range(%s, %" PRId64 ", %" PRId64 ")",
                            code.text, type.least, type.most));
}

static Code bitcast(Printer *printer, const IrValue *value) {
    const IrValue *operand = value->operands[0];
    if (value->type.scalar == IR_BOOL)
        return convert(printer, value);
    if (ir_is(value->type, IR_FLOAT))
        return call(printer, value->type.scalar == IR_F32 ? "stc_f32" : "stc_f64", "_from_bits",
                    value);
    if (!ir_is(operand->type, IR_FLOAT))
        return cast(printer, value->type.scalar, print_value(printer, operand));
    Code bits =
        call(printer, operand->type.scalar == IR_F32 ? "stc_f32" : "stc_f64", "_bits", value);
    return ir_is(value->type, IR_SIGNED) ? cast(printer, value->type.scalar, bits) : bits;
}

static Code choice(Printer *printer, const IrValue *value) {
    IrValue *const *operands = value->operands;
    const char *condition = print_operand(printer, operands[0], C_OR);
    const char *chosen = print_operand(printer, operands[1], C_OR);
    Code code = code_format(printer->arena, C_CHOICE, "%s ? %s : %s", condition, chosen,
                            print_operand(printer, operands[2], C_CHOICE));
    /* Two literals would make it an `int`, and so the arithmetic around it. */
    bool is_short =
        ir_is(value->type, IR_INTEGER) && is_literal(operands[1]) && is_literal(operands[2]);
    return is_short ? cast(printer, value->type.scalar, code) : code;
}

static const char *item(Printer *printer, const IrValue *value) {
    const char *text = print_value(printer, value).text;
    const IrScalarInfo *scalar = &ir_scalars[value->type.scalar];
    if (scalar->class == IR_UNSIGNED)
        return format_text(printer->arena, "STC_UINT_ITEM(%s, %d)", text, scalar->bits);
    const char *kind = scalar->class == IR_SIGNED ? "STC_INT"
                       : scalar->class == IR_OTHER
                           ? "STC_TEXT"
                           : c_element_code(printer->arena, value->type.scalar);
    return format_text(printer->arena, "%s_ITEM(%s)", kind, text);
}

static Code list(Printer *printer, const IrValue *value) {
    bool is_items = value->type.scalar == IR_ITEMS;
    if (!value->count)
        return (Code){is_items ? "STC_NO_ITEMS" : "STC_NO_INDICES", C_PRIMARY};
    if (!is_items)
        return call(printer, "STC_INDICES", "", value);
    Text items = {.arena = printer->arena};
    for (int i = 0; i < value->count; i++)
        text_printf(&items, i ? ", %s" : "%s", item(printer, value->operands[i]));
    return code_format(printer->arena, C_PRIMARY, "STC_ITEMS(%s)", text_string(&items));
}

static Code constant(Printer *printer, const IrValue *value) {
    if (value->type.scalar != IR_STRING)
        return c_number(printer->arena, value);
    return code_format(printer->arena, C_PRIMARY, "STC_TEXT(%s)",
                       c_string(printer->arena, value->string.bytes, (size_t)value->string.length));
}

Code print_operation(Printer *printer, const IrValue *value) {
    switch (value->op) {
    case IR_CONST: return constant(printer, value);
    case IR_PARAM:
    case IR_INDEX:
    case IR_RESULT: return (Code){"stc_unbound", C_PRIMARY}; /* a dialect's fault; C refuses it */
    case IR_EXTENT:
        return code_format(printer->arena, C_PRIMARY, "%s->extent[%d]",
                           print_operand(printer, value->operands[0], C_PRIMARY),
                           (int)value->integer);
    case IR_ELEMENT_TYPE:
        return (Code){c_element_code(printer->arena, (IrScalar)value->integer), C_PRIMARY};
    case IR_LIST: return list(printer, value);
    case IR_SELECT: return choice(printer, value);
    case IR_CONVERT: return convert(printer, value);
    case IR_BITCAST: return bitcast(printer, value);
    default: break;
    }
    if (ir_ops[value->op].flags & IR_COMPARES)
        return comparison(printer, value);
    if (value->type.scalar == IR_BOOL)
        return logic(printer, value);
    if (ir_is(value->type, IR_FLOAT))
        return real_operation(printer, value);
    Code code = integer_operation(printer, value);
    return ir_scalars[value->type.scalar].bits < 64 ? cast(printer, value->type.scalar, code)
                                                    : code;
}
