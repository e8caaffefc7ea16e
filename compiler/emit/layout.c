#include "emit/layout.h"

enum {
    TALLEST_EXPRESSION = 40, /* far below what C compilers can nest */
    LONGEST_SEARCH = 400     /* keeps the search for homes linear */
};

ValueLayout *value_layout(Layout *layout, const IrValue *value) {
    ValueLayout *found = map_get(&layout->values, value);
    if (!found) {
        found = NEW(&layout->arena, ValueLayout);
        found->value = value;
        map_put(&layout->arena, &layout->values, value, found);
    }
    return found;
}

VariableLayout *variable_layout(Layout *layout, const IrVariable *variable, const IrPoint *point) {
    VariableLayout *found = map_get(&layout->variables, variable);
    if (!found) {
        found = NEW(&layout->arena, VariableLayout);
        *found = (VariableLayout){.variable = variable, .name = "", .point = point};
        map_put(&layout->arena, &layout->variables, variable, found);
        PUSH(&layout->arena, layout->variable_order, found);
    }
    const IrPoint *common = ir_common_point(found->point, point);
    found->starts_with_set = found->starts_with_set && common == found->point;
    found->point = common;
    return found;
}

bool is_read(const IrValue *value) {
    IrStmtKind kind = value->op == IR_RESULT ? value->anchor->kind : IR_STMT_KIND_COUNT;
    return kind == IR_GET || kind == IR_LOAD || kind == IR_LENGTH;
}

const Declarations *declarations_at(const Layout *layout, const IrPoint *point) {
    return map_get(&layout->declarations, point);
}

static Declarations *add_declarations(Layout *layout, const IrPoint *point) {
    /* A value's operands are used at a copy of its point. */
    point = point->stmt ? ir_point(layout->flow, point->stmt)
                        : ir_end_point(layout->flow, point->block);
    Declarations *found = map_get(&layout->declarations, point);
    if (!found) {
        found = NEW(&layout->arena, Declarations);
        map_put(&layout->arena, &layout->declarations, point, found);
    }
    return found;
}

static bool is_never_declared(const IrValue *value) {
    return value->op == IR_LIST || value->op == IR_ELEMENT_TYPE || value->op == IR_PARAM ||
           value->op == IR_INDEX || (value->op == IR_RESULT && !is_read(value)) ||
           (ir_is_const(value) && !value->name);
}

/* Such as `i + 1`, which is easier to read again than to look up. */
static bool is_worth_repeating(Layout *layout, const IrValue *value) {
    if (value->op == IR_ADD && ir_is(value->type, IR_INTEGER) && ir_is_const(value->operands[1]))
        return (!value->operands[0]->count || value->operands[0]->op == IR_EXTENT ||
                value->operands[0]->name) &&
               !ir_interval(&layout->intervals, value).may_wrap;
    if (value->op == IR_CONVERT && value->operands[0]->type.scalar == IR_I64)
        return !value->operands[0]->count;
    return value->op == IR_EXTENT;
}

static const IrPoint *common_use(const ValueLayout *laid) {
    const IrPoint *point = laid->uses.items[0];
    for (int i = 1; i < laid->uses.count; i++)
        point = ir_common_point(point, laid->uses.items[i]);
    return point;
}

/* Moves a point out of the loops that a value does not depend on. */
static const IrPoint *outside_loops(const Layout *layout, const IrValue *value,
                                    const IrPoint *point) {
    const IrPoint *anchor = value->anchor ? ir_point(layout->flow, value->anchor) : NULL;
    while (point->loop && (!anchor || anchor->position < point->loop->position))
        point = point->loop;
    return point;
}

static const IrPoint *place_pure(Layout *layout, const ValueLayout *laid) {
    const IrValue *value = laid->value;
    if (is_never_declared(value))
        return NULL;
    const IrPoint *point = common_use(laid);
    bool names_variable = laid->set && laid->set->variable->name == value->name;
    if ((value->name && !names_variable) || (ir_ops[value->op].flags & IR_LIBM)) {
        const IrPoint *outside = outside_loops(layout, value, point);
        if (outside != point || (value->name && !names_variable))
            return outside;
    }
    bool is_shared = laid->uses.count > 1 && !is_worth_repeating(layout, value);
    return is_shared || laid->is_declared ? point : NULL;
}

static const IrPoint *place_read(Layout *layout, ValueLayout *laid) {
    const IrStmt *read = laid->value->anchor;
    const IrPoint *origin = ir_point(layout->flow, read);
    if (read->kind == IR_GET) {
        VariableLayout *variable = variable_layout(layout, read->variable, origin);
        PUSH(&layout->arena, variable->reads, laid);
    } else if (laid->is_declared || laid->value->name || laid->uses.count > 1 ||
               laid->uses.items[0]->loop != origin->loop) {
        return origin;
    }
    for (int i = 0; i < laid->uses.count; i++)
        if (!ir_is_current(layout->flow, read, laid->uses.items[i]))
            return origin;
    return NULL;
}

static void place_in_block(Layout *layout, ValueLayout *laid) {
    const IrPoint *point =
        is_read(laid->value) ? place_read(layout, laid) : place_pure(layout, laid);
    laid->is_declared = point != NULL;
    /* The copy tells the uses in its own expression from the others at that point. */
    laid->point = point ? arena_copy(&layout->arena, point, sizeof *point) : NULL;
    for (int i = 0; i < laid->operands.count; i++)
        for (int use = 0; use < (point ? 1 : laid->uses.count); use++)
            PUSH(&layout->arena, laid->operands.items[i]->uses,
                 point ? laid->point : laid->uses.items[use]);
}

static void place_hoisted(ValueLayout *laid) {
    laid->is_declared |= laid->uses.count || laid->hoisted_uses > 1 || laid->value->name;
    for (int i = 0; i < laid->operands.count; i++) {
        ValueLayout *operand = laid->operands.items[i];
        if (operand->name || is_never_declared(operand->value))
            continue;
        operand->hoisted_uses++;
        operand->is_declared |= operand->level != laid->level;
        if (!operand->level || operand->level > laid->level)
            operand->level = laid->level;
    }
}

static void measure(Printer *printer, ValueLayout *laid) {
    for (int i = 0; i < laid->operands.count; i++) {
        const ValueLayout *operand = laid->operands.items[i];
        if (!operand->is_declared && operand->height >= laid->height)
            laid->height = operand->height + 1;
    }
    if (is_never_declared(laid->value))
        return;
    laid->is_declared = laid->height >= TALLEST_EXPRESSION;
    if (printer->dialect->level && !is_read(laid->value))
        laid->level = printer->dialect->level(printer, laid->value);
}

static void place_variable(Layout *layout, VariableLayout *variable) {
    if (variable->starts_with_set)
        return;
    while (variable->point->loop) /* it may carry its value from round to round */
        variable->point = variable->point->loop;
    Declarations *declarations = add_declarations(layout, variable->point);
    PUSH(&layout->arena, declarations->variables, variable);
}

/* Whether the statements from `first` up to `set` would do the same if `set` ran before them. */
static bool allows_early_set(const Layout *layout, const IrStmt *first, const IrStmt *set,
                             const IrPoint *start) {
    bool is_set = false;
    for (const IrStmt *stmt = first; stmt && stmt != set; stmt = stmt->next) {
        if ((stmt->kind == IR_GET || stmt->kind == IR_SET) && stmt->variable == set->variable) {
            if (stmt->kind == IR_GET || stmt->operands.items[0] != set->operands.items[0])
                return false;
            is_set = true;
        }
        if ((stmt->kind == IR_EXIT || stmt->kind == IR_CONTINUE) && !is_set) {
            const IrPoint *target = ir_point(layout->flow, stmt->target);
            if (!target || target->position < start->position)
                return false;
        }
        if ((stmt->body && !allows_early_set(layout, stmt->body->first, set, start)) ||
            (stmt->otherwise && !allows_early_set(layout, stmt->otherwise->first, set, start)))
            return false;
    }
    return true;
}

static bool is_old_value_needed(const VariableLayout *variable, const IrPoint *start,
                                const IrPoint *set) {
    int budget = LONGEST_SEARCH;
    for (int i = 0; i < variable->reads.count; i++) {
        const ValueLayout *read = variable->reads.items[i];
        budget -= read->uses.count;
        for (int use = 0; !read->is_declared && use < read->uses.count; use++) {
            const IrPoint *point = read->uses.items[use];
            if (point != start && point->position >= start->position &&
                point->position <= set->position)
                return true;
        }
        if (budget < 0)
            return true;
    }
    return false;
}

/* A loop sets its variables at the end of a round, where the user wrote `it += 1` at the start.
 * This finds the values that can go into their variable at once. */
static void find_home(Layout *layout, ValueLayout *laid) {
    const IrPoint *start = laid->point, *set = ir_point(layout->flow, laid->set);
    VariableLayout *variable = map_get(&layout->variables, laid->set->variable);
    if (is_read(laid->value) || set->block != start->block ||
        set->position - start->position > LONGEST_SEARCH ||
        variable->point->position >= start->position)
        return;
    for (int i = 0; i < laid->uses.count; i++)
        if (laid->uses.items[i]->position > set->position)
            return;
    if (allows_early_set(layout, start->stmt, laid->set, start) &&
        !is_old_value_needed(variable, start, set))
        laid->home = variable;
}

void lay_out(Printer *printer) {
    Layout *layout = printer->layout;
    ValueLayouts order = layout->order;
    for (int i = 0; i < order.count; i++)
        measure(printer, order.items[i]);
    for (int i = order.count - 1; i >= 0; i--) {
        if (order.items[i]->level)
            place_hoisted(order.items[i]);
        else
            place_in_block(layout, order.items[i]);
    }
    for (int i = 0; i < layout->variable_order.count; i++)
        place_variable(layout, layout->variable_order.items[i]);
    for (int i = 0; i < order.count; i++) {
        ValueLayout *laid = order.items[i];
        if (!laid->point || is_read(laid->value))
            continue;
        if (laid->set)
            find_home(layout, laid);
        Declarations *declarations = add_declarations(layout, laid->point);
        PUSH(&layout->arena, declarations->values, laid);
    }
}
