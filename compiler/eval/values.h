/* Making values, and looking inside them. */
#ifndef EVAL_VALUES_H
#define EVAL_VALUES_H

#include "eval/model.h"

Value *value_new(Evaluator *ev, ValueKind kind, Value *const *items, int count);
Value *make_leaf(Evaluator *ev, Value *type, IrValue *ir);
Value *make_scalar(Evaluator *ev, IrValue *ir);
Value *make_int(Evaluator *ev, int64_t integer);
Value *make_bool(Evaluator *ev, bool truth);
Value *make_string(Evaluator *ev, const char *string);
Value *make_symbol(Evaluator *ev, const char *name);
Value *make_record(Evaluator *ev, Value *type, Value *const *items, int count);
Value *make_tuple(Evaluator *ev, Value *const *items, int count);
Value *make_named_tuple(Evaluator *ev, Value *names, Value *const *items);
Value *make_function(Evaluator *ev, Name name);
Value *make_refused(Evaluator *ev, const char *reason);

/* A record like `record` with other items. */
Value *remake_record(Evaluator *ev, const Value *record, Value *const *items);

/* The named tuple with one field added or replaced. `record` may be NULL for an empty one. */
Value *with_field(Evaluator *ev, Value *record, Name name, Value *item);

#define TUPLE(ev, ...)                                                                             \
    make_tuple(ev, (Value *[]){__VA_ARGS__}, COUNT_OF(((Value *[]){__VA_ARGS__})))

bool is_number(const Evaluator *ev, const Value *value, unsigned class);
bool is_array(const Value *value);
bool is_tuple(const Evaluator *ev, const Value *value);
bool is_named_tuple(const Evaluator *ev, const Value *value);
bool is_type(const Value *value);
bool is_constant(const Value *value); /* a leaf that is known now */
bool is_static(const Value *value);   /* all its leaves are */

/* Whether two values are known to be one and the same, as by Julia's `===`. */
bool same_value(const Value *a, const Value *b);
uint64_t hash_static(const Value *value);

/* The field's position, or -1; and the reverse, which is NULL for a tuple. */
int field_position(Evaluator *ev, const Value *record, Name name);
Name field_name(Evaluator *ev, const Value *record, int position);

/* These fail unless the value is what they need, and is known at compile time. */
int64_t known_integer(Evaluator *ev, Value *value, const char *what);
bool known_truth(Evaluator *ev, Value *value);
Name known_text(Evaluator *ev, Value *value, const char *what);

/* Gives the user's name to the leaves that have none, for the emitted code. */
Value *name_value(Evaluator *ev, Value *value, const char *name);

const char *part_name(Evaluator *ev, const char *name, const Value *record, int position);

#endif
