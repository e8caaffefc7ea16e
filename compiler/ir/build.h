/* Makes and moves functions and statements. */
#ifndef IR_BUILD_H
#define IR_BUILD_H

#include "ir/value.h"

IrModule *ir_module_new(Workspace *workspace, const Source *source);

/* A host function if `rank` is 0, or else a kernel with that many indices. */
IrFunction *ir_function_new(IrModule *module, const char *name, Span span, int rank);
IrValue *ir_add_param(IrModule *module, IrFunction *function, IrType type, const char *name);
IrVariable *ir_variable_new(IrModule *module, IrType type, const char *name);

/* A statement that is in no block yet. It has the empty blocks that its kind needs. */
IrStmt *ir_stmt_new(IrModule *module, IrStmtKind kind);
void ir_add_operand(IrModule *module, IrStmt *stmt, IrValue *operand);
IrValue *ir_add_result(IrModule *module, IrStmt *stmt, IrType type);

/* Puts `stmt` after `previous`, or first in the block if that is NULL. */
void ir_insert(IrBlock *block, IrStmt *previous, IrStmt *stmt);
void ir_remove(IrStmt *stmt);

/* Moves `first` and all that follows it in its block to the end of another. */
void ir_move_rest(IrStmt *first, IrBlock *destination);

/* These add to the end of a block. */
IrStmt *ir_append(IrModule *module, IrBlock *block, IrStmtKind kind);
IrValue *ir_get(IrModule *module, IrBlock *block, IrVariable *variable);
void ir_set(IrModule *module, IrBlock *block, IrVariable *variable, IrValue *value);

/* Turns the exits of a finished SCOPE into `else` branches where it can. If none is left,
 * its statements take its place. */
void ir_dissolve_scope(IrStmt *scope);

/* Whether control can leave a block at its end. A loop is taken to end. */
bool ir_falls_through(const IrBlock *block);
bool ir_encloses(const IrBlock *outer, const IrBlock *inner);

/* Whether a value of the same function is known at the end of a block. */
bool ir_is_visible(const IrValue *value, const IrBlock *block);

#endif
