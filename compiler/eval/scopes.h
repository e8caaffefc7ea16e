/* Variables: where a name leads, and what it holds now. */
#ifndef EVAL_SCOPES_H
#define EVAL_SCOPES_H

#include "eval/model.h"

Scope *scope_new(Evaluator *ev, Scope *parent);

/* Makes a new scope inside the current one current, and returns the old one. */
Scope *enter_scope(Evaluator *ev);

/* Tells a name that a macro wrote from the same name elsewhere. */
const void *key_of(Evaluator *ev, const Node *name);

Binding *scope_find(const Scope *scope, const void *key);
void scope_add(Evaluator *ev, Scope *scope, const void *key, Binding *binding);

/* A new, undefined variable in the current scope. */
Binding *declare(Evaluator *ev, const Node *name);
void bind_local(Evaluator *ev, const Node *name, Value *value);
void define_constant(Evaluator *ev, Name name, Value *value);
Value *make_cell(Evaluator *ev, Name name, Value *content);

/* What a name refers to when it is read, or NULL. */
Binding *find_binding(Evaluator *ev, const Node *name);

/* The variable that an assignment to this name would change, or NULL if it would make one. */
Binding *find_assignable(Evaluator *ev, const Node *name);

/* The value as the current IR function sees it, which may be unusable or NULL. */
Value *peek_binding(Evaluator *ev, Binding *binding);
Value *read_binding(Evaluator *ev, Binding *binding);
_Noreturn void fail_unassigned(Evaluator *ev, const Binding *binding);
Value *read_name(Evaluator *ev, const Node *name);

/* Changes a value in a way that can be undone. */
void write_binding(Evaluator *ev, Binding *binding, Value *value);
void assign_name(Evaluator *ev, const Node *name, Value *value);

/* These call `visit` for each name that a left side, or any code, assigns to as far as it shows. */
typedef void NameVisitor(Evaluator *ev, const Node *name, void *data);
void each_target(Evaluator *ev, const Node *target, NameVisitor *visit, void *data);
void each_assigned_name(Evaluator *ev, const Node *node, NameVisitor *visit, void *data);
/* Declares the names that the user's function or loop body assigns to in its own scope. As in Julia
 * they are local from its start, also to the loops and reads that come before the assignment. */
void declare_locals(Evaluator *ev, const Node *body);

bool mentions(Evaluator *ev, const Node *node, Name name);

void suggest_from_scopes(Evaluator *ev, Suggestion *suggestion);

#endif
