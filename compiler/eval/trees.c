#include "eval/trees.h"

#include "eval/calls.h"
#include "eval/expressions.h"
#include "eval/macros.h"
#include "eval/scopes.h"
#include "eval/values.h"

#include <string.h>

Node *copy_node(Evaluator *ev, const Node *node) {
    tick(ev);
    Node *copy = arena_copy(ev->arena, node, sizeof *node);
    copy->args = arena_copy(ev->arena, node->args, (size_t)node->count * sizeof(Node *));
    return copy;
}

Node *name_node(Evaluator *ev, const char *name) {
    Node *node = node_new(ev->arena, NODE_NAME, ev->place.where, 0);
    node->name = intern(ev->workspace, name);
    return node;
}

static Value *make_tree(Evaluator *ev, Node *node) {
    Value *tree = value_new(ev, VALUE_TREE, NULL, 0);
    tree->origin = node;
    tree->type = node->kind == NODE_QUOTED ? ev->types.quote_node : ev->types.expr;
    return tree;
}

Value *value_of_node(Evaluator *ev, Node *node) {
    IrModule *ir = ev->ir;
    Value *symbol;
    switch (node->kind) {
    case NODE_NAME:
        symbol = make_symbol(ev, node->name);
        symbol->origin = node;
        return symbol;
    case NODE_INT: return make_int(ev, node->integer);
    case NODE_UNSIGNED:
        return make_scalar(ev, ir_integer(ir,
                                          node->width == 8    ? IR_U8
                                          : node->width == 16 ? IR_U16
                                          : node->width == 32 ? IR_U32
                                                              : IR_U64,
                                          node->integer));
    case NODE_FLOAT: return make_scalar(ev, ir_real(ir, IR_F64, node->real));
    case NODE_FLOAT32: return make_scalar(ev, ir_real(ir, IR_F32, node->real));
    case NODE_BOOL: return make_bool(ev, node->integer);
    case NODE_CHAR:
        return make_leaf(ev, ev->types.character, ir_integer(ir, IR_U32, node->integer));
    case NODE_STRING:
        return make_scalar(ev, ir_string(ir, node->string.bytes, node->string.length));
    case NODE_VALUE: return (Value *)node->value;
    default: return make_tree(ev, node);
    }
}

/* What the evaluator may take for granted of a tree that a macro has built. */
static bool has_enough_arguments(const Node *node) {
    switch (node->kind) {
    case NODE_PARAMETERS:
    case NODE_TUPLE:
    case NODE_VECT:
    case NODE_HCAT:
    case NODE_VCAT:
    case NODE_ROW:
    case NODE_BRACES:
    case NODE_INTERPOLATED:
    case NODE_BLOCK:
    case NODE_BREAK:
    case NODE_CONTINUE:
    case NODE_RETURN:
    case NODE_EXPORT: return true;
    case NODE_KW:
    case NODE_ASSIGN:
    case NODE_UPDATE:
    case NODE_AND:
    case NODE_OR:
    case NODE_DOT_AND:
    case NODE_DOT_OR:
    case NODE_ARROW:
    case NODE_FOR:
    case NODE_WHILE:
    case NODE_LET:
    case NODE_DO:
    case NODE_DOC:
    case NODE_AS:
    case NODE_TYPED_COMPREHENSION: return node->count == 2;
    case NODE_IF:
    case NODE_GENERATOR:
    case NODE_FILTER: return node->count >= 2;
    case NODE_STRUCT:
    case NODE_MODULE: return node->count == 3;
    case NODE_COMPARISON: return node->count >= 3 && node->count % 2;
    default: return node->count >= 1 || node->kind == NODE_UNSUPPORTED;
    }
}

static Node *with_arguments(Evaluator *ev, const Node *like, Nodes arguments) {
    Node *node = arena_copy(ev->arena, like, sizeof *like);
    node->args = arguments.items;
    node->count = arguments.count;
    if (!has_enough_arguments(node))
        fail(ev, "an expression with the head `%s` cannot have %d arguments", node_head(node),
             node->count);
    return node;
}

/* In Julia a macro call's second argument is its line, which our trees do without. */
static Node *with_values(Evaluator *ev, const Node *like, Value *const *values, int count) {
    Nodes arguments = {0};
    if (++ev->place.depth > MOST_NESTED_NODES)
        give_up(ev, "this expression nests more than %d deep, or holds itself", MOST_NESTED_NODES);
    for (int i = 0; i < count; i++)
        if (like->kind != NODE_MACROCALL || i != 1)
            PUSH(ev->arena, arguments, node_of_value(ev, values[i]));
    ev->place.depth--;
    return with_arguments(ev, like, arguments);
}

static Node *node_of_leaf(Evaluator *ev, Value *leaf) {
    const IrValue *ir = leaf->ir;
    Node *node = node_new(ev->arena, NODE_VALUE, ev->place.where, 0);
    if (leaf->type == ev->types.symbol)
        return leaf->origin ? leaf->origin : name_node(ev, ir->string.bytes);
    if (ir->type.scalar == IR_STRING) {
        node->kind = NODE_STRING;
        node->string.bytes = ir->string.bytes;
        node->string.length = ir->string.length;
    } else if (ir_is(ir->type, IR_FLOAT)) {
        node->kind = ir->type.scalar == IR_F64 ? NODE_FLOAT : NODE_FLOAT32;
        node->real = ir->real;
    } else if (ir->type.scalar == IR_I64 || ir->type.scalar == IR_BOOL) {
        node->kind = ir->type.scalar == IR_I64 ? NODE_INT : NODE_BOOL;
        node->integer = ir->integer;
    } else {
        node->value = leaf;
    }
    return node;
}

Node *node_of_value(Evaluator *ev, Value *value) {
    tick(ev);
    value = usable(ev, value);
    if (!is_static(value))
        need_constant(ev, "a value that is put into an expression");
    if (value->kind == VALUE_LEAF)
        return node_of_leaf(ev, value);
    if (value->kind == VALUE_TREE && !value->count)
        return value->origin;
    if (value->kind == VALUE_TREE) {
        Values arguments = {0};
        spread(ev, value->items[0], &arguments);
        return with_values(ev, value->origin, arguments.items, arguments.count);
    }
    Node *node = node_new(ev->arena, NODE_VALUE, ev->place.where, 0);
    node->value = value;
    return node;
}

static Node *interpolate(Evaluator *ev, Node *node, int level) {
    tick(ev);
    if (node->kind == NODE_DOLLAR && level == 0)
        return node_of_value(ev, eval_value(ev, node->args[0]));
    if (!node->count)
        return node;
    level += (node->kind == NODE_QUOTE) - (node->kind == NODE_DOLLAR);
    Nodes arguments = {0};
    for (int i = 0; i < node->count; i++) {
        Node *argument = node->args[i];
        Values spliced = {0};
        /* In `a.$b` the quote around the field is no new level. */
        bool is_field = node->kind == NODE_DOT && argument->kind == NODE_QUOTE;
        if (level == 0 && argument->kind == NODE_DOLLAR)
            eval_items(ev, argument->args, 1, &spliced);
        else
            PUSH(ev->arena, arguments, interpolate(ev, argument, level - is_field));
        for (int k = 0; k < spliced.count; k++)
            PUSH(ev->arena, arguments, node_of_value(ev, spliced.items[k]));
    }
    return with_arguments(ev, node, arguments);
}

Value *eval_quote(Evaluator *ev, Node *node) {
    return value_of_node(ev, node->kind == NODE_QUOTED ? node->args[0]
                                                       : interpolate(ev, node->args[0], 0));
}

static Value *builtin_expr(Evaluator *ev, const Args *args) {
    Name head = known_text(ev, args->values.items[0], "the head of an expression");
    NodeKind kind = !strcmp(head, "elseif") ? NODE_IF : node_kind_of_head(head);
    if (kind == NODE_KIND_COUNT || kind == NODE_UNSUPPORTED)
        fail(ev, "expressions with the head `%s` are not supported", head);
    Node *like = node_new(ev->arena, kind, ev->place.where, 0);
    like->name = head;
    return make_tree(ev, with_values(ev, like, args->values.items + 1, args->values.count - 1));
}

static Value *builtin_quote_node(Evaluator *ev, const Args *args) {
    Node *node = node_new(ev->arena, NODE_QUOTED, ev->place.where, 1);
    node->args[0] = node_of_value(ev, args->values.items[0]);
    return make_tree(ev, node);
}

static Value *builtin_head(Evaluator *ev, const Args *args) {
    return make_symbol(ev, node_head(args->values.items[0]->origin));
}

/* The list stays with the tree, so that changing it changes the tree. */
static Value *builtin_arguments(Evaluator *ev, const Args *args) {
    Value *tree = args->values.items[0];
    if (!tree->count) {
        const Node *node = tree->origin;
        Values arguments = {0};
        for (int i = 0; i < node->count; i++) {
            PUSH(ev->arena, arguments, value_of_node(ev, node->args[i]));
            if (node->kind == NODE_MACROCALL && i == 0)
                PUSH(ev->arena, arguments, ev->nothing);
        }
        tree->items = NEW(ev->arena, Value *);
        tree->items[0] = CALL_BASE(ev, "_List", make_tuple(ev, arguments.items, arguments.count));
        tree->count = 1;
    }
    return tree->items[0];
}

static Value *builtin_unparse(Evaluator *ev, const Args *args) {
    Text text = {.arena = ev->arena};
    node_unparse(&text, node_of_value(ev, args->values.items[0]));
    return make_string(ev, text_string(&text));
}

static Value *builtin_gensym(Evaluator *ev, const Args *args) {
    const char *tag =
        args->values.count ? known_text(ev, args->values.items[0], "the tag") : "value";
    return make_symbol(ev, format_text(ev->arena, "##%s#%d", tag, ++ev->serial));
}

const BuiltinEntry tree_builtins[] = {
    {"_expr", builtin_expr, 1, -1},
    {"_quote_node", builtin_quote_node, 1, 1},
    {"_head", builtin_head, 1, 1},
    {"_arguments", builtin_arguments, 1, 1},
    {"_unparse", builtin_unparse, 1, 1},
    {"gensym", builtin_gensym, 0, 1},
    {0},
};
