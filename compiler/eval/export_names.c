#include "eval/export_names.h"

#include "eval/types.h"
#include "eval/values.h"

#include <ctype.h>
#include <string.h>

typedef LIST(Variant *) Namesakes;

/* Gives a word for a variant; `position` counts from 1. */
typedef const char *Tagger(Evaluator *ev, const Namesakes *all, const Variant *variant,
                           int position);

static const char *type_tag(Evaluator *ev, Value *value) {
    Text text = {.arena = ev->arena};
    if (value->kind == VALUE_LEAF) {
        text_add(&text, ir_scalars[value->ir->type.scalar].name);
        if (is_array(value))
            text_printf(&text, "x%s", spell(ev, value->type->items[1]));
    } else if (is_tuple(ev, value) && value->count) {
        text_printf(&text, "tuple%d%s", value->count, type_tag(ev, value->items[0]));
    } else {
        for (const char *c = spell(ev, value->kind == VALUE_RECORD ? value->type : value); *c; c++)
            if (isalnum((unsigned char)*c))
                text_append(&text, c, 1);
    }
    return text_string(&text);
}

/* The types of the parameters in which the methods differ, each once. */
static const char *tag_by_types(Evaluator *ev, const Namesakes *all, const Variant *variant,
                                int position) {
    (void)position;
    Text text = {.arena = ev->arena};
    Map seen = {0};
    for (int i = 0; i < variant->arguments.count; i++) {
        Value *type = type_of(ev, variant->arguments.items[i]);
        bool differs = false;
        for (int k = 0; k < all->count && !differs; k++) {
            const Values *others = &all->items[k]->arguments;
            differs = i < others->count && type_of(ev, others->items[i]) != type;
        }
        if (differs && !map_get(&seen, type)) {
            text_printf(&text, "%s%s", text.length ? "_" : "",
                        type_tag(ev, variant->arguments.items[i]));
            map_put(ev->arena, &seen, type, type);
        }
    }
    return text_string(&text);
}

static const char *tag_by_count(Evaluator *ev, const Namesakes *all, const Variant *variant,
                                int position) {
    (void)all, (void)position;
    return format_text(ev->arena, "%dargs", variant->arguments.count);
}

static const char *tag_by_rank(Evaluator *ev, const Namesakes *all, const Variant *variant,
                               int position) {
    (void)all, (void)position;
    return format_text(ev->arena, "%dd", variant->export.rank);
}

static const char *tag_by_home(Evaluator *ev, const Namesakes *all, const Variant *variant,
                               int position) {
    (void)ev, (void)all, (void)position;
    return variant->method->home ? variant->method->home : variant->method->scope->module->name;
}

static const char *tag_by_position(Evaluator *ev, const Namesakes *all, const Variant *variant,
                                   int position) {
    (void)all, (void)variant;
    return format_text(ev->arena, "%d", position);
}

static Namesakes *group_at(Evaluator *ev, Map *groups, const char *key) {
    Name name = intern(ev->workspace, key);
    Namesakes *group = map_get(groups, name);
    if (!group) {
        group = NEW(ev->arena, Namesakes);
        map_put(ev->arena, groups, name, group);
    }
    return group;
}

/* Adds one kind of tag if it tells any of them apart, and goes on with those that it does not. */
static void add_suffixes(Evaluator *ev, const Namesakes *all, int level) {
    static Tagger *const taggers[] = {tag_by_types, tag_by_count, tag_by_rank, tag_by_home,
                                      tag_by_position};
    if (all->count < 2)
        return;
    Map groups = {0};
    const char **tags = NEW_ARRAY(ev->arena, const char *, all->count);
    for (int i = 0; i < all->count; i++) {
        tags[i] = taggers[level](ev, all, all->items[i], i + 1);
        Namesakes *group = group_at(ev, &groups, tags[i]);
        PUSH(ev->arena, *group, all->items[i]);
    }
    for (int i = 0; i < all->count; i++) {
        const char **suffix = &all->items[i]->export.suffix;
        if (*tags[i] && group_at(ev, &groups, tags[i])->count < all->count)
            *suffix = *suffix ? format_text(ev->arena, "%s_%s", *suffix, tags[i]) : tags[i];
    }
    for (int i = 0; i < all->count; i++)
        if (group_at(ev, &groups, tags[i])->items[0] == all->items[i])
            add_suffixes(ev, group_at(ev, &groups, tags[i]), level + 1);
}

void add_exports(Evaluator *ev, const Variants *variants) {
    Map groups = {0};
    for (int i = 0; i < variants->count; i++) {
        Namesakes *group = group_at(ev, &groups, variants->items[i].export.name);
        PUSH(ev->arena, *group, &variants->items[i]);
    }
    for (int i = 0; i < variants->count; i++) {
        const Namesakes *group = group_at(ev, &groups, variants->items[i].export.name);
        if (group->items[0] == &variants->items[i])
            add_suffixes(ev, group, 0);
        PUSH(ev->arena, ev->ir->exports, variants->items[i].export);
    }
}
