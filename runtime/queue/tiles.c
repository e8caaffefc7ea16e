/* Carries out a plan. Whatever lies below a cut once the jobs are moved by their lags depends on
 * nothing above it, and likewise above with their leads. So slabs are independent of each other, as
 * are seams that do not overlap, and the tiles of each can run in the order of their places. */
#include "queue/plan.h"

#include <stdatomic.h>

/* The slabs along one axis, or the seams between them. */
typedef struct Cuts {
    int axis, slab_count;
    bool is_seams;
} Cuts;

/* Regions that can run at once. */
typedef struct Phase {
    stc_job *const *jobs;
    const stc_plan *plan;
    Cuts march, side;
    atomic_flag lock; /* over the fold of a reduction */
} Phase;

/* The points of a job within a region or tile. */
typedef struct Piece {
    const stc_job *job;
    stc_interval points[STC_SPACE_RANK];
} Piece;

typedef struct Walk {
    const stc_plan *plan;
    int axes[STC_SPACE_RANK]; /* the outermost first */
    stc_fold *fold;
} Walk;

static int region_count(const Cuts *cuts) {
    return cuts->slab_count - cuts->is_seams;
}

static int64_t cut_at(const stc_plan *plan, const Cuts *cuts, int number) {
    stc_interval domain = plan->domain[cuts->axis];
    int64_t length = stc_length_of(domain), count = cuts->slab_count;
    return domain.first + length / count * number + length % count * number / count;
}

static bool clip_to_region(Piece *piece, const stc_plan *plan, const Cuts *cuts, int number) {
    int s = cuts->axis;
    int64_t lag = piece->job->shifts.lag[s], lead = piece->job->shifts.lead[s];
    int64_t below = cut_at(plan, cuts, number), above = cut_at(plan, cuts, number + 1);
    stc_interval region = {above - lag, above + lead - 1};
    if (!cuts->is_seams) {
        region.first = number ? below + lead : INT64_MIN;
        region.last = number + 1 < cuts->slab_count ? above - lag - 1 : INT64_MAX;
    }
    piece->points[s] = stc_common(piece->points[s], region);
    return piece->points[s].first <= piece->points[s].last;
}

static void run_piece(const Walk *walk, const Piece *piece) {
    const stc_job *job = piece->job;
    stc_sweep sweep = {.box = job->range,
                       .arrays = job->launch.arrays,
                       .scalars = job->launch.scalars,
                       .stage = job->stage};
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        if (job->index[s] == STC_NO_AXIS)
            continue;
        sweep.box.first[job->index[s]] = piece->points[s].first - job->origin[s];
        sweep.box.last[job->index[s]] = piece->points[s].last - job->origin[s];
    }
    /* Only a launch that cannot fail is queued. */
    (void)(job->fold ? stc_fold_box(&job->task, sweep, walk->fold) : job->task.function(&sweep));
}

/* The first place from `start` on at which a piece has a point, once it is moved by its lag. */
static int64_t next_place(const Piece *pieces, int count, int s, int64_t start) {
    int64_t place = INT64_MAX;
    for (int i = 0; i < count; i++) {
        stc_interval places = stc_moved(pieces[i].points[s], pieces[i].job->shifts.lag[s]);
        if (places.last >= start)
            place = stc_min(place, stc_max(places.first, start));
    }
    return place;
}

static void walk_tiles(const Walk *walk, int level, const Piece *pieces, int count) {
    int s = walk->axes[level];
    bool is_innermost = level == STC_SPACE_RANK - 1;
    Piece inside[is_innermost ? 1 : count + 1];
    for (int64_t start = INT64_MIN; (start = next_place(pieces, count, s, start)) != INT64_MAX;
         start += walk->plan->tile[s]) {
        stc_interval tile = {start, start + walk->plan->tile[s] - 1};
        int inside_count = 0;
        for (int i = 0; i < count; i++) {
            stc_interval points =
                stc_common(pieces[i].points[s], stc_moved(tile, -pieces[i].job->shifts.lag[s]));
            if (points.first > points.last)
                continue;
            inside[inside_count] = pieces[i];
            inside[inside_count].points[s] = points;
            if (is_innermost)
                run_piece(walk, inside);
            else
                inside_count++;
        }
        if (!is_innermost)
            walk_tiles(walk, level + 1, inside, inside_count);
    }
}

static void run_region(const Phase *phase, const Walk *walk, int number) {
    const stc_plan *plan = phase->plan;
    int across = region_count(&phase->side), count = 0;
    Piece pieces[plan->job_count];
    for (int i = 0; i < plan->job_count; i++) {
        const stc_job *job = phase->jobs[i];
        pieces[count] = (Piece){job, {job->points[0], job->points[1], job->points[2]}};
        count += clip_to_region(&pieces[count], plan, &phase->march, number / across) &&
                 clip_to_region(&pieces[count], plan, &phase->side, number % across);
    }
    walk_tiles(walk, 0, pieces, count);
}

static void work(void *context, int thread, int thread_count) {
    Phase *phase = context;
    const stc_plan *plan = phase->plan;
    const stc_job *last = phase->jobs[plan->job_count - 1];
    stc_fold fold;
    if (last->fold)
        stc_fold_start(&fold, last->launch.kernel);
    int third = STC_SPACE_RANK - plan->march - plan->side;
    Walk walk = {plan, {third, plan->side, plan->march}, &fold};
    int count = region_count(&phase->march) * region_count(&phase->side);
    for (int number = thread; number < count; number += thread_count)
        run_region(phase, &walk, number);
    if (!last->fold)
        return;
    while (atomic_flag_test_and_set_explicit(&phase->lock, memory_order_acquire))
        continue;
    stc_fold_merge(last->fold, &fold);
    atomic_flag_clear_explicit(&phase->lock, memory_order_release);
}

void stc_run_tiles(stc_job *const *jobs, const stc_plan *plan, int thread_count) {
    for (int march_seams = 0; march_seams <= (plan->march_slabs > 1); march_seams++) {
        Cuts march = {plan->march, plan->march_slabs, march_seams};
        int across = stc_slab_count(plan, plan->side, thread_count / region_count(&march));
        for (int side_seams = 0; side_seams <= (across > 1); side_seams++) {
            Phase phase = {jobs, plan, march, {plan->side, across, side_seams}, ATOMIC_FLAG_INIT};
            if (region_count(&phase.march) * region_count(&phase.side) > 1)
                jobs[0]->launch.on_each_thread(work, &phase);
            else
                work(&phase, 0, 1);
        }
    }
}
