/* The printer's own record of what a block asks for, and its decisions on where each value and
 * variable is declared. */
#ifndef EMIT_LAYOUT_H
#define EMIT_LAYOUT_H

#include "emit/printer.h"
#include "ir/interval.h"

typedef struct ValueLayout ValueLayout;
typedef struct VariableLayout VariableLayout;
typedef LIST(ValueLayout *) ValueLayouts;

struct ValueLayout {
    const IrValue *value;
    const char *name; /* once it is bound or declared */
    bool is_used, is_declared;
    ValueLayouts operands; /* what its expression asks for, repeats included */
    IrPoints uses;         /* where it is written in the block, likewise */
    int level, hoisted_uses;
    int height;           /* of its expression, down to what is surely declared */
    const IrPoint *point; /* where it is declared */
    const IrStmt *set;    /* the last SET that has it as its operand */
    VariableLayout *home; /* is assigned in place of a declaration, ahead of `set` */
};

struct VariableLayout {
    const IrVariable *variable;
    const char *name;
    const IrPoint *point; /* where it is declared */
    bool starts_with_set; /* the statement there is a SET that the printer writes */
    ValueLayouts reads;
};

/* What is declared just before a point. */
typedef struct Declarations {
    ValueLayouts values;
    LIST(VariableLayout *) variables;
} Declarations;

typedef struct Layout {
    Arena arena;
    const IrBlock *block;
    IrFlow *flow;
    IrIntervals intervals;
    Map values, variables, declarations;
    ValueLayouts order; /* of the values that have an expression, operands first */
    LIST(VariableLayout *) variable_order;
    const IrPoint *point; /* of the statement that is being written */
    ValueLayout *asker;   /* the value whose expression is being rehearsed, if any */
    Map labels;           /* from the target of a `goto` */
    Map taken;            /* the statements that the dialect writes */
    int scope;            /* of names, as it was before the printer */
} Layout;

ValueLayout *value_layout(Layout *layout, const IrValue *value);

/* Also notes that the variable must be known at `point`. */
VariableLayout *variable_layout(Layout *layout, const IrVariable *variable, const IrPoint *point);

/* Whether a value is the result of a GET, LOAD or LENGTH. */
bool is_read(const IrValue *value);

/* Decides, after the rehearsal. */
void lay_out(Printer *printer);

/* NULL if there are none. */
const Declarations *declarations_at(const Layout *layout, const IrPoint *point);

/* The C for a constant or pure operation on scalars. */
Code print_operation(Printer *printer, const IrValue *value);

#endif
