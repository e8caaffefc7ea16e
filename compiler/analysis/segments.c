#include "analysis/segments.h"

void visit_segment(Segment segment, void (*visit)(void *context, IrStmt *stmt), void *context) {
    for (IrStmt *stmt = segment.first; stmt != segment.end; stmt = stmt->next) {
        visit(context, stmt);
        if (stmt->body)
            visit_segment(whole_block(stmt->body), visit, context);
        if (stmt->otherwise)
            visit_segment(whole_block(stmt->otherwise), visit, context);
    }
}

typedef struct Place {
    int number;
    IrStmt *stmt;
} Place;

typedef struct Cutter {
    Arena *arena;
    Map origins;    /* from a value or variable to the first Place that it needs */
    Place *current; /* the statement of the block that is being walked */
    Place *needed;  /* the first one that it needs */
    Place nowhere;  /* later than all */
} Cutter;

static Place *earlier(Place *a, Place *b) {
    return a->number <= b->number ? a : b;
}

static Place *origin_of(Cutter *cutter, const IrValue *value) {
    Place *origin = value->anchor ? map_get(&cutter->origins, value) : &cutter->nowhere;
    if (origin)
        return origin;
    origin = &cutter->nowhere;
    for (int i = 0; i < value->count; i++)
        origin = earlier(origin, origin_of(cutter, value->operands[i]));
    map_put(cutter->arena, &cutter->origins, value, origin);
    return origin;
}

static void note_needs(void *context, IrStmt *stmt) {
    Cutter *cutter = context;
    for (int i = 0; i < stmt->operands.count; i++)
        cutter->needed = earlier(cutter->needed, origin_of(cutter, stmt->operands.items[i]));
    for (int i = 0; i < stmt->results.count; i++)
        map_put(cutter->arena, &cutter->origins, stmt->results.items[i], cutter->current);
    if (stmt->kind != IR_GET && stmt->kind != IR_SET)
        return;
    Place *origin = map_get(&cutter->origins, stmt->variable);
    if (origin)
        cutter->needed = earlier(cutter->needed, origin);
    else
        map_put(cutter->arena, &cutter->origins, stmt->variable, cutter->current);
}

Segments find_segments(Arena *arena, IrStmt *first) {
    Arena scratch = {0};
    Cutter cutter = {.arena = &scratch, .nowhere = {INT32_MAX, NULL}};
    LIST(Place *) starts = {0};
    int number = 0;
    for (IrStmt *stmt = first; stmt; stmt = stmt->next) {
        cutter.needed = cutter.current = NEW(&scratch, Place);
        *cutter.current = (Place){number++, stmt};
        visit_segment((Segment){stmt, stmt->next}, note_needs, &cutter);
        PUSH(&scratch, starts, cutter.current);
        while (starts.items[starts.count - 1]->number > cutter.needed->number)
            starts.count--;
    }
    Segments segments = {0};
    for (int i = 0; i < starts.count; i++) {
        IrStmt *end = i + 1 < starts.count ? starts.items[i + 1]->stmt : NULL;
        PUSH(arena, segments, ((Segment){starts.items[i]->stmt, end}));
    }
    arena_free(&scratch);
    return segments;
}
