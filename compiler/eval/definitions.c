#include "eval/definitions.h"

#include "eval/calls.h"
#include "eval/expressions.h"
#include "eval/modules.h"
#include "eval/scopes.h"
#include "eval/stencils.h"
#include "eval/values.h"

bool is_signature(const Node *node) {
    while (node->kind == NODE_WHERE || (node->kind == NODE_TYPED && node->count == 2))
        node = node->args[0];
    return node->kind == NODE_CALL;
}

bool defines_function(const Node *node) {
    return (node->kind == NODE_FUNCTION && node->count == 2) ||
           (node->kind == NODE_ASSIGN && is_signature(node->args[0]));
}

Value *eval_type(Evaluator *ev, Node *node) {
    Value *type = eval_value(ev, node);
    if (!is_type(type))
        fail_at(ev, node, "`%s` is %s, not a type", quote(ev, node), describe(ev, type));
    return type;
}

/* Takes the variables and the result type off a signature. */
static void read_signature(Evaluator *ev, Method *method, Node *signature, bool is_arrow) {
    for (; signature->kind == NODE_WHERE; signature = signature->args[0])
        for (int i = 1; i < signature->count; i++)
            PUSH(ev->arena, method->variable_nodes, signature->args[i]);
    if (!is_arrow && signature->kind == NODE_TYPED && signature->count == 2 &&
        (signature->args[0]->kind == NODE_CALL || signature->args[0]->kind == NODE_TUPLE)) {
        method->result_type = signature->args[1];
        signature = signature->args[0];
    }
    method->call = signature;
    if (signature->kind == NODE_TUPLE || (signature->kind == NODE_CALL && !is_arrow))
        return;
    method->call = node_new(ev->arena, NODE_TUPLE, signature->span, 1);
    method->call->args[0] = signature;
}

static void refuse_conditional_definition(Evaluator *ev, Name name) {
    if (ev->place.block != ev->top_level && !ev->place.scope->module->path)
        fail(ev,
             "`%s` is defined under a condition that is only known at run time; use `@static if`",
             name);
}

/* Definitions at top level are never undone, so they pass the trail by. */
static void define_name(Evaluator *ev, const Node *name, Value *value) {
    if (ev->place.scope->parent) {
        assign_name(ev, name, value);
        return;
    }
    Binding *binding = find_assignable(ev, name);
    if (binding && binding->value && binding->value->kind != VALUE_REFUSED)
        fail_at(ev, name, "`%s` is already defined, as %s", name->name,
                describe(ev, binding->value));
    binding = declare(ev, name);
    binding->value = value;
    binding->is_const = true;
    binding->assigned_at = name->span;
}

/* `A(i) = x` and `inn(A) = x` would define functions, and store nothing. */
static void refuse_mistaken_definition(Evaluator *ev, const Node *name) {
    const Binding *binding = find_assignable(ev, name);
    if (binding && binding->value && is_array(binding->value))
        fail_at(ev, name, "`%s` is an array, so its subscripts need square brackets", name->name);
    if (!in_stencil_kernel(ev))
        return;
    Node macro = *name;
    macro.name = intern(ev->workspace, format_text(ev->arena, "@%s", name->name));
    if (find_binding(ev, &macro))
        fail_at(ev, name, "this defines a function `%s`, and stores nothing; did you mean `%s`?",
                name->name, macro.name);
}

/* The function or type that a method with this name belongs to. */
static Value *owner_of(Evaluator *ev, Node *name) {
    const Scope *scope = ev->place.scope;
    if (is_users(name))
        refuse_mistaken_definition(ev, name);
    const Binding *binding =
        scope->parent ? scope_find(scope, key_of(ev, name)) : find_assignable(ev, name);
    if (!binding && !scope->in_function) {
        const Binding *global = find_binding(ev, name);
        binding = global && global->value && is_type(global->value) ? global : NULL;
    }
    if (binding && binding->value &&
        (binding->value->kind == VALUE_FUNCTION || is_type(binding->value)))
        return binding->value;
    Value *function = make_function(ev, name->name);
    define_name(ev, name, function);
    return function;
}

static Value *find_owner(Evaluator *ev, Node *definition, const Method *method) {
    if (method->call->kind != NODE_CALL)
        return make_function(ev, intern(ev->workspace, "the anonymous function"));
    Node callee = *method->call->args[0];
    if (definition->kind == NODE_MACRO && callee.kind == NODE_NAME)
        callee.name = intern(ev->workspace, format_text(ev->arena, "@%s", callee.name));
    if (callee.kind == NODE_NAME)
        return owner_of(ev, &callee);
    if (callee.kind == NODE_CURLY || callee.kind == NODE_TYPED)
        return ev->types.any; /* its signature will tell which */
    Value *owner = eval_value(ev, method->call->args[0]);
    if (owner->kind != VALUE_FUNCTION && !is_type(owner))
        fail_at(ev, &callee, "`%s` is no function, so it cannot have methods", quote(ev, &callee));
    return owner;
}

bool is_librarys(const Function *function) {
    return !function->methods.count || function->methods.items[0]->span.source->is_stdlib;
}

Value *define_function(Evaluator *ev, Node *node, const Kernel *kernel) {
    if (node->count == 1) {
        if (node->args[0]->kind != NODE_NAME)
            fail(ev, "this function has no body");
        return owner_of(ev, node->args[0]);
    }
    Method *method = NEW(ev->arena, Method);
    *method = (Method){.span = node->span,
                       .doc = ev->place.doc,
                       .body = node->args[1],
                       .kernel = kernel,
                       .scope = ev->place.scope,
                       .lexical = ev->place.lexical,
                       .is_short = node->kind == NODE_ASSIGN};
    read_signature(ev, method, node->args[0], node->kind == NODE_ARROW);
    Value *owner = find_owner(ev, node, method);
    method->takes_callee = owner->kind != VALUE_FUNCTION;
    Function *function = method->takes_callee ? ev->invoke : owner->function;
    method->name = method->takes_callee ? quote(ev, method->call->args[0]) : function->name;
    method->function = function;
    read_parameters(ev, method);
    bool is_global = method->call->kind == NODE_CALL && !method->scope->parent;
    if (is_global && is_users(node)) {
        refuse_conditional_definition(ev, method->name);
        function->is_extended = true;
        ev->world++;
        if (node->kind != NODE_MACRO && !method->takes_callee)
            PUSH(ev->arena, ev->definitions, owner);
    }
    PUSH(ev->arena, function->methods, method);
    return method->takes_callee ? ev->nothing : owner;
}

/* `body where variables...`, with the first variable outermost. */
static Value *quantify(Evaluator *ev, Node *const *variables, int count, Node *body) {
    if (!count)
        return eval_type(ev, body);
    Scope *outer = enter_scope(ev);
    Value *variable = declare_type_variable(ev, variables[0]);
    Value *inner = quantify(ev, variables + 1, count - 1, body);
    ev->place.scope = outer;
    return value_new(ev, VALUE_WHERE, (Value *[]){variable, inner}, 2);
}

Value *eval_where(Evaluator *ev, Node *node) {
    return quantify(ev, node->args + 1, node->count - 1, node->args[0]);
}

Value *define_type_alias(Evaluator *ev, Node *node) {
    Node *head = node->args[0];
    if (head->args[0]->kind != NODE_NAME)
        fail_at(ev, head, "`%s` cannot be assigned to", quote(ev, head));
    Value *type = quantify(ev, head->args + 1, head->count - 1, node->args[1]);
    define_name(ev, head->args[0], type);
    return type;
}

static void add_constructor(Evaluator *ev, Family *family, Value *callee, bool converts) {
    Method *method = NEW(ev->arena, Method);
    *method = (Method){.name = family->name,
                       .span = ev->place.where,
                       .constructs = family,
                       .takes_callee = true,
                       .state = SIGNATURE_READY};
    PUSH(ev->arena, method->parameters, ((Parameter){.type = type_of(ev, callee)}));
    for (int i = 0; i < family->fields.count; i++)
        PUSH(ev->arena, method->parameters,
             ((Parameter){.type = converts ? ev->types.any : family->field_types.items[i]}));
    PUSH(ev->arena, ev->invoke->methods, method);
}

/* `named` is the struct itself, or the twin that stands for `new` inside it. */
static void add_constructors(Evaluator *ev, Family *family, Family *named) {
    add_constructor(ev, family,
                    make_type(ev, named, family->variables.items, family->variables.count), true);
    add_constructor(ev, family, make_type(ev, named, NULL, 0), false);
}

static bool is_definition(const Node *node) {
    return node->kind == NODE_FUNCTION || node->kind == NODE_MACROCALL ||
           (node->kind == NODE_ASSIGN && is_signature(node->args[0]));
}

static void read_members(Evaluator *ev, Family *family, Node *node, Nodes *constructors) {
    if (node->kind == NODE_BLOCK || node->kind == NODE_DOC || node->kind == NODE_CONST) {
        for (int i = 0; i < node->count; i++)
            read_members(ev, family, node->args[i], constructors);
    } else if (is_definition(node)) {
        PUSH(ev->arena, *constructors, node);
    } else if (node->kind != NODE_STRING) {
        bool is_typed = node->kind == NODE_TYPED && node->count == 2;
        const Node *name = is_typed ? node->args[0] : node;
        if (name->kind != NODE_NAME)
            fail_at(ev, node, "`%s` is no field; a default value needs `@kwdef`", quote(ev, node));
        Value *type = is_typed ? eval_type(ev, node->args[1]) : ev->types.any;
        PUSH(ev->arena, family->fields, name->name);
        PUSH(ev->arena, family->field_types, type);
    }
}

static void define_constructors(Evaluator *ev, Family *family, const Nodes *inner) {
    if (!inner->count) {
        add_constructors(ev, family, family);
        return;
    }
    Family *twin = family_new(ev, intern(ev->workspace, "new"), ev->types.any);
    twin->variables = family->variables;
    add_constructors(ev, family, twin);
    Scope *outer = enter_scope(ev);
    define_constant(ev, twin->name, make_type(ev, twin, NULL, 0));
    for (int i = 0; i < inner->count; i++)
        execute(ev, inner->items[i]);
    ev->place.scope = outer;
}

static Value *eval_supertype(Evaluator *ev, Node *node) {
    Value *super = eval_type(ev, node);
    if (super->kind != VALUE_TYPE || !super->family->is_abstract)
        fail_at(ev, node, "only an abstract type can have subtypes, and `%s` is none",
                quote(ev, node));
    return super;
}

Value *define_type(Evaluator *ev, Node *node) {
    bool is_struct = node->kind == NODE_STRUCT;
    Node *head = node->args[is_struct];
    Node *super = head->kind == NODE_SUBTYPE && head->count == 2 ? head->args[1] : NULL;
    head = super ? head->args[0] : head;
    Node *name = head->kind == NODE_CURLY ? head->args[0] : head;
    if (name->kind != NODE_NAME || ev->place.scope->parent)
        fail(ev, "a type needs a name, and must be defined at top level");
    refuse_conditional_definition(ev, name->name);
    Family *family = family_new(ev, name->name, ev->types.any);
    family->is_struct = is_struct;
    family->is_abstract = !is_struct;
    family->is_mutable = is_struct && node->args[0]->kind == NODE_BOOL && node->args[0]->integer;
    Value *type = make_type(ev, family, NULL, 0);
    Scope *outer = enter_scope(ev);
    for (int i = 1; i < head->count; i++)
        PUSH(ev->arena, family->variables, declare_type_variable(ev, head->args[i]));
    family->super = super ? eval_supertype(ev, super) : ev->types.any;
    bind_local(ev, name, type);
    Nodes constructors = {0};
    if (is_struct)
        read_members(ev, family, node->args[2], &constructors);
    ev->place.scope = outer;
    define_name(ev, name, type);
    if (is_struct)
        define_constructors(ev, family, &constructors);
    return ev->nothing;
}

Value *field_type(Evaluator *ev, Value *type, int position) {
    Solution parameters = parameters_of(ev, type);
    return substitute(ev, type->family->field_types.items[position], &parameters);
}

Value *make_struct(Evaluator *ev, Value *type, Value *const *fields) {
    const Family *family = type->family;
    Value **items = NEW_ARRAY(ev->arena, Value *, family->fields.count);
    for (int i = 0; i < family->fields.count; i++) {
        bool is_typed = family->field_types.items[i] != ev->types.any;
        items[i] = is_typed ? convert_value(ev, field_type(ev, type, i), fields[i]) : fields[i];
        if (family->is_mutable)
            items[i] = make_cell(ev, family->fields.items[i], items[i]);
    }
    return make_record(ev, type, items, family->fields.count);
}

Value *construct(Evaluator *ev, const Choice *choice, const Args *args) {
    Family *family = choice->method->constructs;
    Value **parameters = NEW_ARRAY(ev->arena, Value *, family->variables.count);
    if (args->keywords)
        fail(ev, "`%s` takes no keyword arguments; define it with `@kwdef`", family->name);
    for (int i = 0; i < family->variables.count; i++) {
        parameters[i] = solved(&choice->solution, family->variables.items[i]);
        if (!parameters[i])
            fail(ev, "the parameter `%s` of `%s` must be given in braces",
                 family->variables.items[i]->name, family->name);
    }
    return make_struct(ev, make_type(ev, family, parameters, family->variables.count),
                       args->values.items + 1);
}

/* The name that a docstring of the standard library is about. */
static const char *documented_name(Evaluator *ev, const Node *node) {
    if (node->kind == NODE_NAME)
        return node->name;
    if (node->kind == NODE_MACRO)
        return format_text(ev->arena, "@%s", documented_name(ev, node->args[0]));
    if (node->kind == NODE_DOT || (node->kind == NODE_MACROCALL && node->count > 1))
        return documented_name(ev, node->args[node->count - 1]);
    return documented_name(ev, node->args[node->kind == NODE_STRUCT]);
}

Value *eval_documented(Evaluator *ev, Node *node) {
    Node *subject = node->args[1];
    const char *doc = node->args[0]->kind == NODE_STRING ? node->args[0]->string.bytes : NULL;
    if (doc && !is_users(node)) {
        const Module *module = ev->place.scope->module;
        DocEntry entry = {module_title(ev, module, NULL), NULL, doc};
        if (subject->kind == NODE_MODULE)
            entry.module = module_title(ev, module, subject->args[1]->name);
        else
            entry.name = documented_name(ev, subject);
        PUSH(ev->arena, ev->docs, entry);
    }
    bool is_mention = subject->kind == NODE_NAME || subject->kind == NODE_QUOTED ||
                      (subject->kind == NODE_MACROCALL && subject->count == 1) ||
                      (is_signature(subject) && !ev->place.scope->parent);
    ev->place.doc = doc;
    Value *value = is_mention ? ev->nothing : eval(ev, subject);
    ev->place.doc = NULL;
    return value;
}
