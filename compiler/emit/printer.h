/* Prints a block of statements as C, and decides where each value is computed.
 *
 * A block is gone through twice. The rehearsal writes nothing, and records which values each
 * statement and expression asks for. Then a value that is asked for once is written where it is
 * used, and one that is shared, named or deep is declared before its first use. What nobody asks
 * for is never printed. So a dialect need not say what it uses, but must ask for the same values
 * both times, and once for each time that it writes them.
 *
 *     Printer *printer = printer_new(unit, &dialect, context);
 *     printer_bind(printer, param, "dx");
 *     printer_rehearse(printer, function->body);
 *     print_hoisted(printer, 1);
 *     write_open(&unit->out, "for (...)");
 *     print_body(printer);
 *     write_close(&unit->out);
 *     printer_free(printer);
 *
 * The printer itself knows pure operations on scalars, GET, SET, and control flow. */
#ifndef EMIT_PRINTER_H
#define EMIT_PRINTER_H

#include "emit/unit.h"

typedef struct Printer Printer;

/* Every hook may be NULL, and may return false or NULL to leave the matter to the printer. */
typedef struct Dialect {
    /* Writes a statement. For a LOAD that is only its check, if it has one. */
    bool (*statement)(Printer *printer, const IrStmt *stmt);
    /* Gives the expression of a value that is not bound. For the result of a LOAD or LENGTH it is
     * the read itself, which the printer puts off until its use if no write comes between. */
    bool (*value)(Printer *printer, const IrValue *value, Code *code);
    const char *(*value_type)(Printer *printer, const IrValue *value);
    const char *(*variable_type)(Printer *printer, const IrVariable *variable);
    /* 0 to compute a pure value inside the block, or else the level that `print_hoisted` declares
     * it at. Levels are printed in rising order, so an operand's is not above its user's. */
    int (*level)(Printer *printer, const IrValue *value);
    /* Writes what follows the block's last statement, if that is reached: the use of results. */
    void (*finish)(Printer *printer);
} Dialect;

struct Printer {
    Unit *unit;
    Arena *arena; /* lasts until printer_free */
    Writer *out;
    const Dialect *dialect;
    void *context; /* the dialect's own */
    bool is_rehearsal;
    struct Layout *layout;
};

/* Opens a scope of names, which `printer_free` leaves. A printer serves one block, once. */
Printer *printer_new(Unit *unit, const Dialect *dialect, void *context);
void printer_free(Printer *printer);

/* Makes any value print as `text`, a name or other primary expression. Every PARAM and INDEX that
 * is used needs this or the `value` hook. It may be repeated after the rehearsal. */
void printer_bind(Printer *printer, const IrValue *value, const char *text);

/* Promises that an integer lies between two bounds, so that sums with it need not wrap. */
void printer_assume(Printer *printer, const IrValue *value, int64_t least, int64_t most);

void printer_rehearse(Printer *printer, const IrBlock *block);

/* After the rehearsal: whether anything asked for a value. */
bool printer_uses(const Printer *printer, const IrValue *value);

void print_hoisted(Printer *printer, int level);
void print_body(Printer *printer);

/* For the `statement` hook: writes what a statement holds, between braces of the hook's own. */
void print_block(Printer *printer, const IrBlock *block);

/* For hooks: asks for a value. `print_operand` adds parentheses as `code_at` does. */
Code print_value(Printer *printer, const IrValue *value);
const char *print_operand(Printer *printer, const IrValue *value, Precedence least);

/* For hooks: "a, b, c". */
const char *print_values(Printer *printer, IrValue *const *values, int count);

/* For hooks: writes `target = value;`, or `target += ...;` and the like where that is the same. */
void print_assignment(Printer *printer, const char *target, const IrValue *value);

/* For a hook that writes a SET itself: the variable's name. The printer declares it. */
const char *print_variable(Printer *printer, const IrVariable *variable);

/* For the `statement` hook: claims and binds a name for a result that the hook declares. */
const char *printer_name_result(Printer *printer, const IrValue *result);

#endif
