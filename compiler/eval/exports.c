#include "eval/exports.h"

#include "eval/calls.h"
#include "eval/errors.h"
#include "eval/expressions.h"
#include "eval/inference.h"
#include "eval/kernels.h"
#include "eval/outline.h"
#include "eval/templates.h"
#include "eval/values.h"

#include <ctype.h>

/* One method with one set of argument types. */
typedef struct Entry {
    Method *method;
    Value *called_with; /* a template, or NULL to infer */
    Inference *inference;
    Values arguments;
    bool is_ranged;
    IrFunction *built;
    IrExport export;
} Entry;

typedef LIST(Entry) Entries;

void remember_arguments(Evaluator *ev, Method *method, const Args *args) {
    if (!ev->options->wants_exports || ev->top_level == NULL)
        return;
    Value *given = make_tuple(ev, args->values.items, args->values.count);
    for (int i = 0; i < method->called_with.count; i++)
        if (method->called_with.items[i]->type == given->type)
            return;
    given = make_template(ev, given, SLOTS_FOR_ARGUMENTS);
    PUSH(ev->arena, method->called_with, make_template(ev, given, SLOTS_FOR_VARIABLES));
}

static Args make_arguments(Evaluator *ev, Entry *entry) {
    if (!entry->called_with)
        return guessed_arguments(ev, entry->inference);
    Args args = {0};
    for (int i = 0; i < entry->called_with->count; i++) {
        int last = entry->method->parameters.count - 1;
        const Node *target = entry->method->parameters.items[i < last ? i : last].target;
        const char *name = target && target->kind == NODE_NAME ? target->name : "unused";
        PUSH(ev->arena, args.values,
             rebuild(ev, entry->called_with->items[i], name, add_parameter, NULL));
    }
    return args;
}

static Value *make_ranges(Evaluator *ev, int rank) {
    Values ranges = {0};
    for (int axis = 0; axis < rank; axis++) {
        Value *first = make_scalar(ev, add_parameter(ev, (IrType){IR_I64, 0}, "first", NULL));
        Value *last = make_scalar(ev, add_parameter(ev, (IrType){IR_I64, 0}, "last", NULL));
        PUSH(ev->arena, ranges, CALL_BASE(ev, ":", first, last));
    }
    return TUPLE(ev, make_tuple(ev, ranges.items, rank));
}

static Choice choose_own_method(Evaluator *ev, Method *method, const Args *args) {
    Value *alone = make_function(ev, method->name);
    PUSH(ev->arena, alone->function->methods, method);
    return choose_method(ev, alone, args);
}

static void set_host_results(Evaluator *ev, Value *result) {
    Value *template = make_template(ev, usable(ev, result), SLOTS_FOR_ALL);
    const IrValues *results = &ev->place.activation->function->results;
    set_results(ev, template, result);
    for (int i = 0; i < results->count; i++)
        if (results->items[i]->type.scalar == IR_STRING)
            fail(ev, "C cannot take a string as a result");
}

static Value *build_entry(Evaluator *ev, void *data) {
    Entry *entry = data;
    Method *method = entry->method;
    entry->built = ir_function_new(ev->ir, method->name, method->span, 0);
    activate(ev, entry->built, NULL);
    blame(ev, method->call);
    prepare_signature(ev, method);
    if (!entry->called_with && !entry->inference)
        entry->inference = inference_new(ev, method,
                                         method->kernel && method->kernel->rank > ev->dimensions
                                             ? method->kernel->rank
                                             : ev->dimensions);
    Value *extent =
        entry->is_ranged ? make_ranges(ev, method->kernel->rank) : make_tuple(ev, NULL, 0);
    Args args = make_arguments(ev, entry);
    entry->arguments = args.values;
    Choice choice = choose_own_method(ev, method, &args);
    if (method->kernel) {
        launch(ev, &choice, &args, extent);
        return NULL;
    }
    Value *result = method->must_inline ? NULL : call_outlined(ev, &choice, &args);
    set_host_results(ev, result ? result : run_method(ev, &choice, &args, NULL));
    return NULL;
}

static Outcome build_refining(Evaluator *ev, Entry *entry) {
    for (;;) {
        Checkpoint start = checkpoint(ev);
        Outcome outcome = attempt(ev, (Task){build_entry, entry}, NULL);
        ev->inference = NULL;
        if (outcome != REFINED)
            return outcome == DIVERGED ? COMPLETED : outcome;
        go_back(ev, &start);
    }
}

/* A file of kernels is there to be exported, so it must be. A program only loses an export. */
static void explain_failure(Evaluator *ev, const Entry *entry, Outcome outcome,
                            const Checkpoint *start) {
    const Method *method = entry->method;
    Span span = method->call->span;
    bool is_guessed = entry->inference && has_guesses(entry->inference);
    const char *cause = outcome == NEEDS_PROGRAM
                            ? "it uses a global that only has a value while the program runs"
                            : first_error_since(ev, start);
    bool is_certain = !entry->called_with && (!is_guessed || (method->kernel && !ev->ir->main));
    if (ev->options->kernels_only || (is_certain && outcome != NEEDS_PROGRAM)) {
        if (outcome == NEEDS_PROGRAM)
            report_error(ev->workspace, span,
                         "`%s` cannot be exported: %s; pass that as an argument", method->name,
                         cause);
        else if (is_guessed)
            report_note(ev->workspace, span,
                        "its types were inferred as `%s`; annotate those that are wrong",
                        guessed_signature(ev, entry->inference));
        return;
    }
    go_back(ev, start);
    if (!entry->called_with && method->kernel)
        report_warning(ev->workspace, span, "`%s` is never launched, and cannot be exported: %s",
                       method->name, cause);
}

static void add_entry(Evaluator *ev, Entries *entries, Method *method, Value *called_with) {
    Entry entry = {method, called_with, .is_ranged = method->kernel};
    entry.export = (IrExport){.name = method->name, .doc = method->doc, .span = method->call->span};
    Checkpoint start = checkpoint(ev);
    Outcome outcome = build_refining(ev, &entry);
    if (outcome == COMPLETED && entry.is_ranged) {
        entry.export.ranged = entry.built;
        entry.export.rank = method->kernel->rank;
        entry.is_ranged = false;
        outcome = build_refining(ev, &entry);
    }
    entry.export.function = entry.built;
    if (outcome == COMPLETED)
        PUSH(ev->arena, *entries, entry);
    else
        explain_failure(ev, &entry, outcome, &start);
}

static void add_type_tag(Evaluator *ev, Text *text, Value *value) {
    if (value->kind == VALUE_LEAF) {
        text_add(text, ir_scalars[value->ir->type.scalar].name);
        if (is_array(value))
            text_printf(text, "x%s", spell(ev, value->type->items[1]));
        return;
    }
    for (const char *c = spell(ev, value->kind == VALUE_RECORD ? value->type : value); *c; c++)
        if (isalnum((unsigned char)*c))
            text_append(text, c, 1);
}

/* The types of the parameters in which the methods differ. */
static const char *suffix_of(Evaluator *ev, const Entries *entries, const Entry *entry) {
    Text text = {.arena = ev->arena};
    for (int i = 0; i < entry->arguments.count; i++) {
        bool differs = false;
        for (int k = 0; k < entries->count; k++) {
            const Values *others = &entries->items[k].arguments;
            differs |= i >= others->count ||
                       type_of(ev, others->items[i]) != type_of(ev, entry->arguments.items[i]);
        }
        if (differs) {
            text_add(&text, text.length ? "_" : "");
            add_type_tag(ev, &text, entry->arguments.items[i]);
        }
    }
    return text.length ? text_string(&text) : NULL;
}

static bool is_replaced(Evaluator *ev, const Function *function, int position) {
    Method *method = function->methods.items[position];
    for (int i = position + 1; i < function->methods.count; i++) {
        Method *later = function->methods.items[i];
        if (later->body != method->body && later->parameters.count == method->parameters.count &&
            is_ready(ev, method) && is_ready(ev, later) && is_as_specific(ev, method, later) &&
            is_as_specific(ev, later, method))
            return true;
    }
    return false;
}

static void export_function(Evaluator *ev, const Function *function) {
    Entries entries = {0};
    for (int i = 0; i < function->methods.count; i++) {
        Method *method = function->methods.items[i];
        bool is_helper = !method->kernel && method->is_helper && !method->called_with.count;
        if (method->span.source->is_stdlib || is_helper ||
            (!method->kernel && ev->options->kernels_only) || is_replaced(ev, function, i))
            continue;
        for (int k = 0; k < method->called_with.count; k++)
            add_entry(ev, &entries, method, method->called_with.items[k]);
        if (!method->called_with.count)
            add_entry(ev, &entries, method, NULL);
    }
    Map taken = {0};
    for (int i = 0; i < entries.count; i++) {
        IrExport export = entries.items[i].export;
        export.suffix = suffix_of(ev, &entries, &entries.items[i]);
        Name key = intern(ev->workspace, export.suffix ? export.suffix : "");
        if (!map_get(&taken, key))
            PUSH(ev->arena, ev->ir->exports, export);
        map_put(ev->arena, &taken, key, (void *)key);
    }
}

static bool has_kernel(const Function *function) {
    for (int i = 0; i < function->methods.count; i++)
        if (function->methods.items[i]->kernel)
            return true;
    return false;
}

/* Kernels go first, as they show which functions are only their helpers. */
void export_definitions(Evaluator *ev) {
    Map done = {0};
    ev->top_level = NULL;
    ev->is_passing_over = false;
    for (int kernels = 1; kernels >= 0; kernels--)
        for (int i = 0; i < ev->definitions.count; i++) {
            Function *function = ev->definitions.items[i]->function;
            bool extends_library =
                function->builtin || function->methods.items[0]->span.source->is_stdlib;
            if (map_get(&done, function) || extends_library || has_kernel(function) != kernels)
                continue;
            map_put(ev->arena, &done, function, function);
            export_function(ev, function);
        }
}
