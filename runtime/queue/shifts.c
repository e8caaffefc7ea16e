/* A point depends on a point of an earlier job if both touch one element and either writes it. The
 * distances between such points give each job its shifts. */
#include "queue/job.h"

#include <string.h>

static bool find_common_elements(const stc_touch *a, const stc_touch *b, stc_interval *common) {
    if (!a->writes && !b->writes)
        return false;
    for (int d = 0; d < a->field->layout.rank; d++) {
        common[d] = stc_common(a->elements[d], b->elements[d]);
        if (common[d].first > common[d].last)
            return false;
    }
    return true;
}

static stc_interval points_that_reach(const stc_touch *touch, const stc_interval *elements, int s) {
    int d = touch->follower[s];
    return d == STC_NO_AXIS
               ? touch->points[s]
               : stc_common(touch->points[s], stc_difference(elements[d], touch->ahead[s]));
}

/* How far along an axis a point of `a` may be beyond a point of `b` that it meets. */
static stc_interval distances(const stc_touch *a, const stc_touch *b, const stc_interval *common,
                              int s) {
    stc_interval all =
        stc_difference(points_that_reach(a, common, s), points_that_reach(b, common, s));
    if (a->follower[s] == STC_NO_AXIS || a->follower[s] != b->follower[s])
        return all;
    return stc_common(all, stc_difference(b->ahead[s], a->ahead[s]));
}

static void shift_after(const stc_touch *earlier, const stc_touch *later, stc_shifts *shifts) {
    stc_interval common[STC_MAX_RANK];
    if (!find_common_elements(earlier, later, common))
        return;
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        stc_interval distance = distances(earlier, later, common, s);
        shifts->lag[s] = stc_max(shifts->lag[s], earlier->shifts.lag[s] + distance.last);
        shifts->lead[s] = stc_max(shifts->lead[s], earlier->shifts.lead[s] - distance.first);
    }
}

static bool have_one_shape(const stc_touch *a, const stc_touch *b) {
    return a->writes == b->writes && !memcmp(a->elements, b->elements, sizeof a->elements) &&
           !memcmp(a->points, b->points, sizeof a->points) &&
           !memcmp(a->follower, b->follower, sizeof a->follower) &&
           !memcmp(a->ahead, b->ahead, sizeof a->ahead);
}

/* A time loop repeats its shapes, so the notes stay short, and planning takes linear time. */
static void note_touch(stc_touch *touch, const stc_shifts *shifts) {
    stc_touch *noted = touch->field->touches;
    while (noted && !have_one_shape(noted, touch))
        noted = noted->next;
    if (!noted) {
        touch->shifts = *shifts;
        touch->next = touch->field->touches;
        touch->field->touches = touch;
        return;
    }
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        noted->shifts.lag[s] = stc_max(noted->shifts.lag[s], shifts->lag[s]);
        noted->shifts.lead[s] = stc_max(noted->shifts.lead[s], shifts->lead[s]);
    }
}

void stc_shift_job(stc_job *job) {
    job->shifts = (stc_shifts){{0}, {0}};
    for (int i = 0; i < job->touch_count; i++) {
        const stc_touch *touch = &job->touches[i];
        for (const stc_touch *earlier = touch->field->touches; earlier; earlier = earlier->next)
            shift_after(earlier, touch, &job->shifts);
    }
    for (int i = 0; i < job->touch_count; i++)
        note_touch(&job->touches[i], &job->shifts);
}
