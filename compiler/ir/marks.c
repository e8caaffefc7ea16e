#include "ir/marks.h"

typedef struct Link {
    const void *to;
    struct Link *next;
} Link;

/* An object maps to its links, until it is marked. From then on it maps to the set itself. */
bool is_marked(const Marks *marks, const void *object) {
    return map_get(&marks->nodes, object) == marks;
}

void mark(Marks *marks, const void *object) {
    void *links = map_get(&marks->nodes, object);
    if (links == marks)
        return;
    map_put(marks->arena, &marks->nodes, object, marks);
    for (const Link *link = links; link; link = link->next)
        mark(marks, link->to);
}

void mark_with(Marks *marks, const void *from, const void *to) {
    void *links = map_get(&marks->nodes, from);
    if (links == marks) {
        mark(marks, to);
        return;
    }
    Link *link = NEW(marks->arena, Link);
    *link = (Link){to, links};
    map_put(marks->arena, &marks->nodes, from, link);
}
