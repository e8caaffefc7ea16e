/* Modules, `using` and `include`. A standard module is read when it is first named. */
#ifndef EVAL_MODULES_H
#define EVAL_MODULES_H

#include "eval/model.h"

/* `path` is NULL for a module of the user's. */
Module *module_new(Evaluator *ev, const char *name, const char *path, Module *parent);

/* The dotted name of a standard module, or of its submodule `child` if that is not NULL. */
const char *module_title(Evaluator *ev, const Module *module, const char *child);

/* A module's own name, one that it is `using`, or one of Base; NULL if there is none. */
Binding *find_global(Evaluator *ev, Module *module, const Node *name);
Binding *find_member(Evaluator *ev, Module *module, Name name);
Value *read_member(Evaluator *ev, Module *module, Name name);
_Noreturn void fail_undefined(Evaluator *ev, const Node *name);
void suggest_globals(Evaluator *ev, const Module *module, Suggestion *suggestion);

Value *eval_module(Evaluator *ev, Node *node);
Value *eval_import(Evaluator *ev, Node *node);
Value *eval_export(Evaluator *ev, Node *node);

/* These evaluate a file at the top level of a module. */
void run_source(Evaluator *ev, Module *module, const Source *source);
bool run_stdlib_file(Evaluator *ev, Module *module, const char *path);
Value *builtin_include(Evaluator *ev, const Args *args);

/* The module that a file of the standard library defines, or NULL if it defines none. */
Module *load_stdlib_module(Evaluator *ev, const char *path);

#endif
