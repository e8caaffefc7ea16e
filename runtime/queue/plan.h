/* How the first jobs of the queue are run together.
 *
 * Space is cut into slabs, one for each thread, which shrink from job to job so that none depends
 * on another. The seams between them are filled in afterwards. A slab or seam is covered by tiles
 * that lean back by each job's lag, and a tile runs all the jobs while its data is in the cache. */
#ifndef QUEUE_PLAN_H
#define QUEUE_PLAN_H

#include "queue/job.h"

enum { STC_MOST_JOBS = 256, STC_MOST_ROWS = 24 };

/* A tile of this size covers an axis however far the jobs lean. */
#define STC_WHOLE_AXIS (INT64_C(1) << 61)

typedef struct stc_machine {
    int thread_count;
    double near_bytes;   /* of the largest cache that a core has to itself */
    double shared_bytes; /* a core's share of the last cache */
} stc_machine;

typedef struct stc_plan {
    int job_count;
    bool is_tiled;  /* or else the jobs run one after the other */
    int step_count; /* how often the most frequent launch recurs */
    stc_interval domain[STC_SPACE_RANK];
    int64_t lag[STC_SPACE_RANK], seam[STC_SPACE_RANK]; /* the largest lag, and lag plus lead */
    int march, side; /* tiles follow each other along the first axis, and slabs cut both */
    int march_slabs;
    int64_t tile[STC_SPACE_RANK];
    int64_t strip;  /* a tile runs in parts of this width along the side, unless it is 0 */
    double bytes;   /* that it should move to and from memory */
    int rows_count; /* of the fields that it keeps in rows */
} stc_plan;

/* Finds the sizes of the running machine's caches. */
void stc_measure_caches(stc_machine *machine);

/* Whether so much data gains nothing from tiles. */
bool stc_stays_in_cache(const stc_machine *machine, double bytes);

/* Takes at least one job, and sets the shifts of those that it takes. */
stc_plan stc_plan_group(stc_job *const *jobs, int count, const stc_machine *machine, bool is_last);

/* Makes the tiles longer along the march and narrower beside it, if they can bear that. */
bool stc_deepen_tiles(stc_plan *plan);

/* Marks the temporaries that a planned group should keep in rows, and may reshape its tiles for
 * them. `jobs` are all that wait. */
void stc_find_temporaries(stc_job *const *jobs, int count, const stc_field *fields, stc_plan *plan);

/* Into how many slabs an axis can be cut, up to `wanted`. */
int stc_slab_count(const stc_plan *plan, int axis, int wanted);

void stc_run_tiles(stc_job *const *jobs, const stc_plan *plan, int thread_count);

/* Whether `--tile` or `--time-block` overrides the cost model. */
static inline bool stc_is_forced(const stc_kernel *kernel) {
    return kernel->tile[0] || kernel->time_block;
}

#endif
