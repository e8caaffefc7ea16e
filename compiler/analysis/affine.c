#include "analysis/affine.h"

#include "ir/value.h"

#include <stdlib.h>

enum { MOST_STEPS = 256, MOST_SCALE = 1024, MOST_SMALL_DEPTH = 6 };

/* `scale * index + sign * counter + rest`, modulo 2^64. */
typedef struct Sum {
    IrModule *module;
    IrValue *index, *counter, *rest;
    int scale, sign;
    int steps; /* shared operands could make the walk exponential */
} Sum;

static IrValue *integer(IrModule *module, int64_t number) {
    return ir_integer(module, IR_I64, number);
}

static IrValue *add_multiple(IrModule *module, IrValue *sum, int factor, IrValue *value) {
    IrValue *multiple = ir_apply(module, IR_MUL, integer(module, abs(factor)), value, NULL);
    return ir_apply(module, factor < 0 ? IR_SUB : IR_ADD, sum, multiple, NULL);
}

static bool is_counter(const IrValue *value) {
    if (value->op != IR_RESULT || value->anchor->kind != IR_FOR)
        return false;
    IrValue *const *bounds = value->anchor->operands.items;
    return ir_is_invariant(bounds[0]) && ir_is_invariant(bounds[1]);
}

static bool is_factor(const IrValue *value) {
    return ir_is_const(value) && value->integer >= -MOST_SCALE && value->integer <= MOST_SCALE;
}

static bool add_leaf(IrValue **leaf, int *coefficient, IrValue *value, int factor) {
    if (*leaf && *leaf != value)
        return false;
    *leaf = value;
    *coefficient += factor;
    return abs(*coefficient) <= MOST_SCALE;
}

static bool add_term(Sum *sum, int factor, IrValue *value) {
    IrValue *const *operands = value->operands;
    if (++sum->steps > MOST_STEPS || abs(factor) > MOST_SCALE)
        return false;
    if (ir_is_invariant(value)) {
        sum->rest = add_multiple(sum->module, sum->rest, factor, value);
        return true;
    }
    switch (value->op) {
    case IR_INDEX: return add_leaf(&sum->index, &sum->scale, value, factor);
    case IR_RESULT: return is_counter(value) && add_leaf(&sum->counter, &sum->sign, value, factor);
    case IR_NEG: return add_term(sum, -factor, operands[0]);
    case IR_ADD: return add_term(sum, factor, operands[0]) && add_term(sum, factor, operands[1]);
    case IR_SUB: return add_term(sum, factor, operands[0]) && add_term(sum, -factor, operands[1]);
    case IR_MUL:
        for (int i = 0; i < 2; i++)
            if (is_factor(operands[i]))
                return add_term(sum, factor * (int)operands[i]->integer, operands[1 - i]);
        return false;
    default: return false;
    }
}

static bool read_sum(IrModule *module, IrValue *value, Sum *sum) {
    *sum = (Sum){.module = module, .rest = integer(module, 0)};
    return value->type.scalar == IR_I64 && add_term(sum, 1, value) && abs(sum->sign) <= 1;
}

IrValue *split_constant(IrValue *value, int64_t *constant) {
    bool has_offset = value->op == IR_ADD && ir_is_const(value->operands[1]);
    *constant = ir_is_const(value) ? value->integer : has_offset ? value->operands[1]->integer : 0;
    return ir_is_const(value) ? NULL : has_offset ? value->operands[0] : value;
}

IrSubscript read_subscript(IrModule *module, IrValue *value) {
    Sum sum;
    if (!read_sum(module, value, &sum))
        return (IrSubscript){0};
    IrSubscript subscript = {.is_known = true, .scale = sum.scale};
    subscript.axis = sum.scale ? (int)sum.index->integer : 0;
    subscript.least = subscript.most = split_constant(sum.rest, &subscript.offset);
    if (sum.sign) {
        IrValue *const *loop = sum.counter->anchor->operands.items;
        IrValue *base = subscript.least ? subscript.least : integer(module, 0);
        bool rises = (loop[2]->integer > 0) == (sum.sign > 0);
        subscript.least = add_multiple(module, base, sum.sign, loop[!rises]);
        subscript.most = add_multiple(module, base, sum.sign, loop[rises]);
    }
    return subscript;
}

bool same_subscript(const IrSubscript *a, const IrSubscript *b) {
    return a->is_known == b->is_known && a->axis == b->axis && a->scale == b->scale &&
           a->offset == b->offset && a->least == b->least && a->most == b->most;
}

/* Whether an integer is sure to lie well inside IR_GUARD_LIMIT. */
static bool is_small(const IrValue *value) {
    if (value->depth > MOST_SMALL_DEPTH)
        return false;
    switch (value->op) {
    case IR_CONST: return value->integer >= -IR_INDEX_LIMIT && value->integer <= IR_INDEX_LIMIT;
    case IR_EXTENT: return true;
    case IR_CONVERT:
        return ir_scalars[value->operands[0]->type.scalar].bits < 64 &&
               ir_is(value->operands[0]->type, IR_BITS);
    case IR_NEG:
    case IR_QUOT: return is_small(value->operands[0]);
    case IR_ADD:
    case IR_SUB:
    case IR_MIN:
    case IR_MAX: return is_small(value->operands[0]) && is_small(value->operands[1]);
    default: return false;
    }
}

static IrValue *cut_to_limit(IrModule *module, IrValue *value) {
    if (is_small(value))
        return value;
    value = ir_apply(module, IR_MAX, value, integer(module, -IR_GUARD_LIMIT), NULL);
    return ir_apply(module, IR_MIN, value, integer(module, IR_GUARD_LIMIT), NULL);
}

IrValue *tighter_bound(IrModule *module, IrOp op, IrValue *a, IrValue *b) {
    if (!a || !b)
        return a ? a : b;
    int64_t a_constant, b_constant;
    if (split_constant(a, &a_constant) == split_constant(b, &b_constant))
        return (a_constant < b_constant) == (op == IR_MIN) ? a : b;
    return ir_apply(module, op, a, b, NULL);
}

static const Region anywhere = {.is_exact = false, .count = 1};

Region region_intersect(IrModule *module, const Region *a, const Region *b) {
    if (a->count * b->count > MOST_REGION_BOXES) {
        Region cover = *a;
        cover.is_exact = false;
        return cover;
    }
    Region both = {.is_exact = a->is_exact && b->is_exact, .count = a->count * b->count};
    for (int i = 0; i < both.count; i++) {
        const IrGuard *x = &a->boxes[i / b->count], *y = &b->boxes[i % b->count];
        for (int d = 0; d < IR_MAX_RANK; d++) {
            both.boxes[i].first[d] = tighter_bound(module, IR_MAX, x->first[d], y->first[d]);
            both.boxes[i].last[d] = tighter_bound(module, IR_MIN, x->last[d], y->last[d]);
        }
    }
    return both;
}

static Region region_unite(Region a, const Region *b) {
    if (a.count + b->count > MOST_REGION_BOXES)
        return anywhere;
    a.is_exact &= b->is_exact;
    for (int i = 0; i < b->count; i++)
        a.boxes[a.count++] = b->boxes[i];
    return a;
}

/* The points at which `a + margin <= b`. One side must be a shifted index, the other invariant. */
static Region where_at_most(IrModule *module, IrValue *a, IrValue *b, int margin) {
    bool is_left = ir_is_invariant(b);
    IrValue *limit = is_left ? b : a;
    Sum sum;
    if (!ir_is_invariant(limit) || !read_sum(module, is_left ? a : b, &sum) ||
        abs(sum.scale) != 1 || sum.sign || !is_small(sum.rest))
        return anywhere;
    IrValue *bound = add_multiple(module, cut_to_limit(module, limit), -1, sum.rest);
    bound = add_multiple(module, bound, is_left ? -1 : 1, integer(module, margin));
    if (sum.scale < 0)
        bound = ir_apply(module, IR_NEG, bound, NULL, NULL);
    Region region = {.is_exact = true, .count = 1};
    IrGuard *box = &region.boxes[0];
    (is_left == (sum.scale > 0) ? box->last : box->first)[sum.index->integer] = bound;
    return region;
}

static Region where_compared(IrModule *module, const IrValue *condition, bool truth) {
    IrValue *a = condition->operands[0], *b = condition->operands[1];
    if (condition->op == IR_LT || condition->op == IR_LE) {
        int margin = (condition->op == IR_LT) == truth;
        return truth ? where_at_most(module, a, b, margin) : where_at_most(module, b, a, margin);
    }
    bool differ = (condition->op == IR_NE) == truth;
    Region below = where_at_most(module, a, b, differ), above = where_at_most(module, b, a, differ);
    if (!below.is_exact)
        return anywhere;
    return differ ? region_unite(below, &above) : region_intersect(module, &below, &above);
}

/* A condition that is the same at all points becomes a bound that all or none of them meet. */
static Region where_invariant(IrModule *module, IrValue *condition, bool truth) {
    IrValue *all = integer(module, IR_GUARD_LIMIT), *none = integer(module, -IR_GUARD_LIMIT);
    Region region = {.is_exact = true, .count = 1};
    region.boxes[0].last[0] = ir_select(module, condition, truth ? all : none, truth ? none : all);
    return region;
}

static Region where(IrModule *module, IrValue *condition, bool truth, int *steps) {
    if (++*steps > MOST_STEPS)
        return anywhere;
    if (ir_is_invariant(condition))
        return where_invariant(module, condition, truth);
    if (condition->op == IR_NOT)
        return where(module, condition->operands[0], !truth, steps);
    if (ir_ops[condition->op].flags & IR_COMPARES)
        return where_compared(module, condition, truth);
    if (condition->op != IR_AND && condition->op != IR_OR)
        return anywhere;
    Region a = where(module, condition->operands[0], truth, steps);
    Region b = where(module, condition->operands[1], truth, steps);
    return (condition->op == IR_AND) == truth ? region_intersect(module, &a, &b)
                                              : region_unite(a, &b);
}

Region region_where(IrModule *module, IrValue *condition, bool truth) {
    int steps = 0;
    return where(module, condition, truth, &steps);
}
