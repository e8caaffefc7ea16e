/* Boxes of points or elements in space: the first three axes of whole arrays, counted from 0. */
#ifndef QUEUE_BLOCK_H
#define QUEUE_BLOCK_H

#include <stencilc/kernel.h>

enum { STC_SPACE_RANK = 3 };

typedef struct stc_block {
    stc_interval along[STC_SPACE_RANK];
} stc_block;

static inline int64_t stc_length_of(stc_interval interval) {
    return interval.last - interval.first + 1;
}

static inline stc_interval stc_hull(stc_interval a, stc_interval b) {
    return (stc_interval){stc_min(a.first, b.first), stc_max(a.last, b.last)};
}

static inline stc_interval stc_common(stc_interval a, stc_interval b) {
    return (stc_interval){stc_max(a.first, b.first), stc_min(a.last, b.last)};
}

static inline bool stc_includes(stc_interval outer, stc_interval inner) {
    return outer.first <= inner.first && inner.last <= outer.last;
}

static inline stc_interval stc_moved(stc_interval interval, int64_t distance) {
    return (stc_interval){interval.first + distance, interval.last + distance};
}

/* All that an element of `a` minus one of `b` can be. */
static inline stc_interval stc_difference(stc_interval a, stc_interval b) {
    return (stc_interval){a.first - b.last, a.last - b.first};
}

static inline bool stc_block_is_empty(const stc_block *block) {
    for (int s = 0; s < STC_SPACE_RANK; s++)
        if (block->along[s].first > block->along[s].last)
            return true;
    return false;
}

#endif
