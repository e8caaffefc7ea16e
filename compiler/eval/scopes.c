#include "eval/scopes.h"

#include "eval/calls.h"
#include "eval/definitions.h"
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

void fail_unassigned(Evaluator *ev, const Binding *binding) {
    const Binding *global = scope_find(ev->place.scope->module->scope, binding->name);
    if (binding->awaits_value) /* perhaps from an earlier round, which the loop's next pass shows */
        check_at_run_time(ev, ir_bool(ev->ir, false), "a variable has no value yet");
    if (global && global != binding && global->value)
        fail(ev,
             "`%s` is a new variable here, with no value yet; write `global %s` to change the "
             "global one",
             binding->name, binding->name);
    fail(ev, "`%s` is used before it is given a value", binding->name);
}

Value *read_binding(Evaluator *ev, Binding *binding) {
    Value *value = peek_binding(ev, binding);
    if (!value)
        fail_unassigned(ev, binding);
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
static Binding *declare_assigned(Evaluator *ev, const Node *name) {
    const Scope *scope = ev->place.scope;
    const Binding *global = scope_find(scope->module->scope, key_of(ev, name));
    if (scope->parent && !scope->in_function && ev->place.breaks && global && !global->is_const)
        report_warning(
            ev->workspace, is_users(name) ? name->span : ev->place.where,
            "this makes a new `%s` inside the loop; write `global %s` to assign the global one",
            name->name, name->name);
    return declare(ev, name);
}

void assign_name(Evaluator *ev, const Node *name, Value *value) {
    Binding *binding = find_assignable(ev, name);
    binding = binding ? binding : declare_assigned(ev, name);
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

typedef struct Locals {
    Nodes names;
    Map globals;
} Locals;

static void add_local(Evaluator *ev, const Node *name, void *locals) {
    PUSH(ev->arena, ((Locals *)locals)->names, (Node *)name);
}

static void add_global(Evaluator *ev, const Node *name, void *locals) {
    map_put(ev->arena, &((Locals *)locals)->globals, name->name, (void *)name);
}

/* An `=` among a macro's arguments may mean anything, so macros are passed over. */
static void find_locals(Evaluator *ev, const Node *node, Locals *locals) {
    tick(ev);
    bool assigns = node->kind == NODE_ASSIGN || (node->kind == NODE_UPDATE && *node->name != '.');
    if (assigns && is_signature(node->args[0]))
        return;
    if (assigns)
        each_target(ev, node->args[0], add_local, locals);
    for (int i = 0; node->kind == NODE_GLOBAL && i < node->count; i++) {
        each_target(ev, node->args[i], add_global, locals);
        each_assigned_name(ev, node->args[i], add_global, locals);
    }
    bool shares_scope = assigns || node->kind == NODE_BLOCK || node->kind == NODE_IF ||
                        node->kind == NODE_AND || node->kind == NODE_OR;
    for (int i = assigns; shares_scope && i < node->count; i++)
        find_locals(ev, node->args[i], locals);
}

void declare_locals(Evaluator *ev, const Node *body) {
    if (!is_users(body))
        return;
    Locals *locals = map_get(&ev->locals, body);
    if (!locals) {
        locals = NEW(ev->arena, Locals);
        find_locals(ev, body, locals);
        map_put(ev->arena, &ev->locals, body, locals);
    }
    for (int i = 0; i < locals->names.count; i++) {
        const Node *name = locals->names.items[i];
        if (!map_get(&locals->globals, name->name) && !find_assignable(ev, name))
            declare_assigned(ev, name);
    }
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
