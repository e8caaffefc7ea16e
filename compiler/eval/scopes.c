#include "eval/scopes.h"

#include "eval/calls.h"
#include "eval/errors.h"
#include "eval/flow.h"
#include "eval/modules.h"
#include "eval/outline.h"
#include "eval/types.h"
#include "eval/values.h"

enum { FEW_ENTRIES = 12 };

Scope *scope_new(Evaluator *ev, Scope *parent) {
    Scope *scope = NEW(ev->arena, Scope);
    *scope = (Scope){.parent = parent, .owner = ev->place.activation};
    if (parent) {
        scope->module = parent->module;
        scope->in_function = parent->in_function;
        scope->serial = ++ev->serial;
    }
    return scope;
}

Scope *enter_scope(Evaluator *ev) {
    Scope *outer = ev->place.scope;
    ev->place.scope = scope_new(ev, outer);
    return outer;
}

const void *key_of(Evaluator *ev, const Node *name) {
    Expansion *expansion = (Expansion *)name->expansion;
    if (!expansion)
        return name->name;
    void *alias = map_get(&expansion->aliases, name->name);
    if (!alias) {
        alias = NEW(ev->arena, char);
        map_put(ev->arena, &expansion->aliases, name->name, alias);
    }
    return alias;
}

Binding *scope_find(const Scope *scope, const void *key) {
    if (scope->entries.count > FEW_ENTRIES)
        return map_get(&scope->index, key);
    for (int i = scope->entries.count - 1; i >= 0; i--)
        if (scope->entries.items[i].key == key)
            return scope->entries.items[i].binding;
    return NULL;
}

void scope_add(Evaluator *ev, Scope *scope, const void *key, Binding *binding) {
    PUSH(ev->arena, scope->entries, ((ScopeEntry){key, binding}));
    int count = scope->entries.count;
    for (int i = count == FEW_ENTRIES + 1 ? 0 : count - 1; count > FEW_ENTRIES && i < count; i++)
        map_put(ev->arena, &scope->index, scope->entries.items[i].key,
                scope->entries.items[i].binding);
}

static Binding *add_binding(Evaluator *ev, const void *key, Name name) {
    Scope *scope = ev->place.scope;
    Binding *binding = NEW(ev->arena, Binding);
    *binding = (Binding){.name = name, .serial = scope->serial, .owner = scope->owner};
    scope_add(ev, scope, key, binding);
    return binding;
}

Binding *declare(Evaluator *ev, const Node *name) {
    Binding *binding = add_binding(ev, key_of(ev, name), name->name);
    binding->is_named = is_users(name);
    return binding;
}

void bind_local(Evaluator *ev, const Node *name, Value *value) {
    Binding *binding = declare(ev, name);
    binding->value = value;
    binding->assigned_at = name->span;
}

void define_constant(Evaluator *ev, Name name, Value *value) {
    Binding *binding = add_binding(ev, name, name);
    binding->value = value;
    binding->is_const = true;
}

Value *make_cell(Evaluator *ev, Name name, Value *content) {
    Value *cell = value_new(ev, VALUE_CELL, NULL, 0);
    cell->cell = NEW(ev->arena, Binding);
    *cell->cell = (Binding){.name = name, .value = content, .assigned_at = ev->place.where};
    cell->cell->serial = ++ev->serial;
    cell->cell->owner = ev->place.activation;
    return cell;
}

static Binding *find_local(const Scope *scope, const void *key) {
    for (; scope->parent; scope = scope->parent) {
        Binding *binding = scope_find(scope, key);
        if (binding)
            return binding;
    }
    return NULL;
}

Binding *find_binding(Evaluator *ev, const Node *name) {
    const void *key = key_of(ev, name);
    Module *module = ev->place.scope->module;
    Binding *binding = find_local(ev->place.scope, key);
    if (!binding && name->expansion)
        binding = scope_find(module->scope, key);
    return binding ? binding
                   : find_global(ev, name->expansion ? name->expansion->home : module, name);
}

Binding *find_assignable(Evaluator *ev, const Node *name) {
    const Scope *scope = ev->place.scope;
    return scope->parent ? find_local(scope, key_of(ev, name))
                         : scope_find(scope, key_of(ev, name));
}

Value *peek_binding(Evaluator *ev, Binding *binding) {
    Value *value = binding->value;
    if (!value || binding->owner == ev->place.activation || (binding->is_const && is_static(value)))
        return value;
    return capture_binding(ev, binding);
}

Value *read_binding(Evaluator *ev, Binding *binding) {
    Value *value = peek_binding(ev, binding);
    if (!value)
        fail(ev, "`%s` is used before it is given a value", binding->name);
    if (value->kind == VALUE_REFUSED && value->reason)
        fail(ev, "`%s` %s", binding->name, value->reason);
    if (value->kind == VALUE_MAYBE) {
        check_at_run_time(ev, value->items[0]->ir, "a variable has no value yet");
        value = value->items[1];
    }
    refuse_unusable(ev, value, binding->name);
    return value;
}

void suggest_from_scopes(Evaluator *ev, Suggestion *suggestion) {
    for (const Scope *scope = ev->place.scope; scope->parent; scope = scope->parent)
        for (int i = 0; i < scope->entries.count; i++)
            suggestion_consider(suggestion, scope->entries.items[i].binding->name);
    suggest_globals(ev, ev->place.scope->module, suggestion);
}

Value *read_name(Evaluator *ev, const Node *name) {
    Binding *binding = find_binding(ev, name);
    if (!binding)
        fail_undefined(ev, name);
    return read_binding(ev, binding);
}

void write_binding(Evaluator *ev, Binding *binding, Value *value) {
    Activation *activation = ev->place.activation;
    if (binding->owner != activation && !(ev->place.at_compile_time && is_static(value))) {
        if (activation->function->rank)
            need_host(ev,
                      format_text(ev->arena, "assign to `%s`, which is outside it", binding->name));
        unwind(ev, activation->caller ? NEEDS_INLINING : NEEDS_PROGRAM);
    }
    PUSH(ev->arena, ev->trail, ((Change){binding, binding->value, binding->assigned_at}));
    binding->value = value;
    binding->assigned_at = ev->place.where;
}

/* Numbers may widen, but a change between a number, a string and an array is a mistake. */
static bool changes_type(Evaluator *ev, const Value *old, const Value *new) {
    if (!old || old->kind != VALUE_LEAF || new->kind != VALUE_LEAF || ev->place.at_compile_time)
        return false;
    IrType a = old->ir->type, b = new->ir->type;
    if (a.rank && b.rank)
        return !same_value(old->type->items[1], new->type->items[1]);
    return a.rank != b.rank || ir_is(a, IR_PLAIN) != ir_is(b, IR_PLAIN);
}

/* Julia gives a loop at top level its own variable, even if a global has that name. */
static void warn_of_soft_scope(Evaluator *ev, const Node *name) {
    const Scope *scope = ev->place.scope;
    Binding *global = scope_find(scope->module->scope, key_of(ev, name));
    if (scope->parent && !scope->in_function && ev->place.breaks && global && !global->is_const)
        warn(ev,
             "this makes a new `%s` inside the loop; write `global %s` to assign the global one",
             name->name, name->name);
}

void assign_name(Evaluator *ev, const Node *name, Value *value) {
    Binding *binding = find_assignable(ev, name);
    if (!binding) {
        warn_of_soft_scope(ev, name);
        binding = declare(ev, name);
    }
    if (binding->is_const && binding->value && !same_value(binding->value, value)) {
        report_error(ev->workspace, ev->place.where,
                     "`%s` is a constant, and cannot be assigned to", name->name);
        if (binding->assigned_at.source)
            report_note(ev->workspace, binding->assigned_at, "it is defined here");
        finish_failure(ev);
    }
    if (binding->declared_type)
        value = convert_value(ev, binding->declared_type, value);
    if (is_users(name) && changes_type(ev, binding->value, value)) {
        Span places[] = {binding->assigned_at, ev->place.where};
        refuse_unusable(ev, make_conflict(ev, binding->value, value, places), name->name);
    }
    write_binding(ev, binding, is_users(name) ? name_value(ev, value, name->name) : value);
}

void each_target(Evaluator *ev, const Node *target, NameVisitor *visit, void *data) {
    if (target->kind == NODE_NAME)
        visit(ev, target, data);
    else if ((target->kind == NODE_TYPED && target->count == 2) ||
             (target->kind == NODE_SPLAT && target->count))
        each_target(ev, target->args[0], visit, data);
    for (int i = 0;
         (target->kind == NODE_TUPLE || target->kind == NODE_PARAMETERS) && i < target->count; i++)
        each_target(ev, target->args[i], visit, data);
}

void each_assigned_name(Evaluator *ev, const Node *node, NameVisitor *visit, void *data) {
    tick(ev);
    bool is_update = node->kind == NODE_UPDATE && *node->name != '.';
    if ((node->kind == NODE_ASSIGN || is_update) && node->count)
        each_target(ev, node->args[0], visit, data);
    if (node->kind == NODE_FUNCTION || node->kind == NODE_MACRO || node->kind == NODE_ARROW ||
        node->kind == NODE_QUOTE || node->kind == NODE_TUPLE || node->kind == NODE_GENERATOR)
        return;
    /* The header of a `for` or `let` makes new variables. */
    for (int i = node->kind == NODE_FOR || node->kind == NODE_LET; i < node->count; i++)
        each_assigned_name(ev, node->args[i], visit, data);
}

bool mentions(Evaluator *ev, const Node *node, Name name) {
    tick(ev);
    if (node->kind == NODE_NAME)
        return node->name == name;
    for (int i = node->kind == NODE_KW; i < node->count && node->kind != NODE_QUOTED; i++)
        if (mentions(ev, node->args[i], name))
            return true;
    return false;
}
