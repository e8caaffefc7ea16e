/* The address of an access is a linear function of its point, so two accesses meet if a linear
 * equation has a solution in bounded integers. A search that takes the longest strides first finds
 * it in a few steps for any array or view that is not contrived. */
#include "launch/access.h"

#include "core/layout.h"

#include <stdlib.h>

enum { MOST_UNKNOWNS = 2 * STC_MAX_RANK + 1, MOST_STEPS = 4096 };

/* `start + sum of step[d] * (point[d] - points[d].first)`, in bytes. */
typedef struct Address {
    stc_interval points[STC_MAX_RANK];
    intptr_t start;
    int64_t step[STC_MAX_RANK];
} Address;

typedef struct Unknown {
    int64_t factor;
    stc_interval *values; /* narrowed to one value as the search goes down */
    stc_interval reach;   /* of the sum of this term and those after it */
    int64_t divisor;      /* of the same */
} Unknown;

typedef struct Search {
    int rank, count, steps;
    bool needs_two_points;
    /* Along each axis the points coincide if `ahead - behind` equals `gap`. */
    stc_interval ahead[STC_MAX_RANK], behind[STC_MAX_RANK], slack;
    int64_t gap[STC_MAX_RANK];
    Unknown unknowns[MOST_UNKNOWNS + 1];
} Search;

static bool find_address(const stc_launch *launch, const stc_access *access, Address *address) {
    const stc_array *array = launch->arrays[access->array];
    bool is_flat = access->count < array->rank;
    if (is_flat && !stc_is_dense(array))
        return false;
    *address = (Address){.start = (intptr_t)array->data};
    stc_access_points(launch, access, address->points);
    for (int d = 0; d < access->count; d++) {
        const stc_subscript *subscript = &access->subscripts[d];
        if (stc_subscript_limit(array, access, d) == 1)
            continue;
        int64_t stride = (is_flat ? 1 : array->stride[d]) * stc_type_size(array->type);
        stc_interval reach = stc_subscript_reach(launch, subscript, address->points);
        address->start += ((subscript->scale < 0 ? reach.last : reach.first) - 1) * stride;
        if (reach.first < reach.last)
            address->step[subscript->axis] += subscript->scale * stride;
    }
    return true;
}

static void add_unknown(Search *search, int64_t factor, stc_interval *values) {
    if (!factor)
        return;
    int at = search->count++;
    for (; at && llabs(search->unknowns[at - 1].factor) < llabs(factor); at--)
        search->unknowns[at] = search->unknowns[at - 1];
    search->unknowns[at] = (Unknown){.factor = factor, .values = values};
}

static int64_t common_divisor(int64_t a, int64_t b) {
    return b ? common_divisor(b, a % b) : llabs(a);
}

static void sum_up_unknowns(Search *search) {
    search->unknowns[search->count] = (Unknown){0};
    for (Unknown *next = &search->unknowns[search->count]; next > search->unknowns; next--) {
        Unknown *unknown = next - 1;
        int64_t a = unknown->factor * unknown->values->first;
        int64_t b = unknown->factor * unknown->values->last;
        unknown->reach =
            (stc_interval){next->reach.first + (a < b ? a : b), next->reach.last + (a < b ? b : a)};
        unknown->divisor = common_divisor(unknown->factor, next->divisor);
    }
}

static bool has_two_points(const Search *search) {
    for (int d = 0; d < search->rank; d++)
        if (search->ahead[d].first - search->behind[d].last != search->gap[d] ||
            search->ahead[d].last - search->behind[d].first != search->gap[d])
            return true;
    return false;
}

static int64_t floor_divide(int64_t a, int64_t positive) {
    return a / positive - (a % positive < 0);
}

static bool solve(Search *search, const Unknown *unknown, int64_t target) {
    if (target < unknown->reach.first || target > unknown->reach.last)
        return false;
    if (!unknown->factor)
        return !search->needs_two_points || has_two_points(search);
    if (target % unknown->divisor)
        return false;
    int64_t size = llabs(unknown->factor);
    int64_t low = -floor_divide(unknown[1].reach.last - target, size);
    int64_t high = floor_divide(target - unknown[1].reach.first, size);
    stc_interval all = *unknown->values;
    stc_interval useful =
        unknown->factor > 0 ? (stc_interval){low, high} : (stc_interval){-high, -low};
    for (int64_t value = useful.first > all.first ? useful.first : all.first;
         value <= useful.last && value <= all.last && ++search->steps < MOST_STEPS; value++) {
        *unknown->values = (stc_interval){value, value};
        if (solve(search, unknown + 1, target - unknown->factor * value))
            return true;
    }
    *unknown->values = all;
    return false;
}

static void add_axis(Search *search, int d, const Address *a, const Address *b) {
    int64_t a_span = a->points[d].last - a->points[d].first;
    int64_t b_span = b->points[d].last - b->points[d].first;
    search->gap[d] = b->points[d].first - a->points[d].first;
    /* With equal steps only the distance between the points counts. */
    bool is_shared = a->step[d] == b->step[d];
    search->ahead[d] = (stc_interval){is_shared ? -b_span : 0, a_span};
    search->behind[d] = (stc_interval){0, is_shared ? 0 : b_span};
    add_unknown(search, a->step[d], &search->ahead[d]);
    add_unknown(search, is_shared ? 0 : -b->step[d], &search->behind[d]);
}

stc_meeting stc_accesses_meet(const stc_launch *launch, const stc_access *a, const stc_access *b) {
    Address first, second;
    if (!find_address(launch, a, &first) || !find_address(launch, b, &second))
        return STC_UNDECIDED;
    int a_type = launch->arrays[a->array]->type, b_type = launch->arrays[b->array]->type;
    Search search;
    search.rank = launch->kernel->rank;
    search.count = search.steps = 0;
    search.needs_two_points = a_type == b_type;
    for (int d = 0; d < search.rank; d++)
        add_axis(&search, d, &first, &second);
    search.slack = (stc_interval){1 - stc_type_size(b_type), stc_type_size(a_type) - 1};
    add_unknown(&search, a_type != b_type, &search.slack);
    sum_up_unknowns(&search);
    if (solve(&search, search.unknowns, second.start - first.start))
        return STC_MEET;
    return search.steps < MOST_STEPS ? STC_APART : STC_UNDECIDED;
}
