/* A temporary is what one job writes to a field, if only its own group reads that before it is
 * overwritten or the array is gone. It need not be stored: see rows.h. */
#include "queue/plan.h"

#include <math.h>

/* Rows spare a field its way from memory and back, once for the group, and cost some work for each
 * temporary. In a long group the field's own lines serve step after step, and rows do not pay.
 * These are for each byte of the field, in the units of the cost model. */
#define SPARED_COST 1.4
#define ROWS_COST 0.2
#define RIM_COST 1.2

static bool only_reads_plainly(const stc_job *job, const stc_field *field) {
    for (int i = 0; i < job->touch_count; i++) {
        const stc_touch *touch = &job->touches[i];
        if (touch->field == field && (touch->writes || !touch->is_plain))
            return false;
    }
    return true;
}

static bool overwrites(const stc_touch *later, const stc_touch *earlier) {
    bool covers = later && later->replaces;
    for (int s = 0; covers && s < STC_SPACE_RANK; s++)
        covers = stc_includes(later->elements[s], earlier->elements[s]);
    return covers;
}

/* The number of the last job that needs what this one writes, or -1 if the program may. */
static int find_last_reader(stc_job *const *jobs, int count, int number, const stc_touch *write) {
    int last = number;
    for (int i = number + 1; i < count; i++) {
        if (!only_reads_plainly(jobs[i], write->field))
            return overwrites(stc_touch_of(jobs[i], write->field, true), write) ? last : -1;
        if (stc_touch_of(jobs[i], write->field, false))
            last = i;
    }
    return stc_is_abandoned(write->field) ? last : -1;
}

static double rim_part(stc_job *const *jobs, const stc_plan *plan, int number,
                       const stc_touch *write, int last_reader) {
    double part = 0;
    for (int s = 0; s < STC_SPACE_RANK; s++) {
        stc_interval reach = stc_moved(write->ahead[s], -jobs[number]->shifts.lag[s]);
        for (int i = number + 1; i <= last_reader; i++) {
            const stc_touch *read = stc_touch_of(jobs[i], write->field, false);
            if (read)
                reach = stc_hull(reach, stc_moved(read->ahead[s], -jobs[i]->shifts.lag[s]));
        }
        int64_t size = s == plan->side && plan->strip ? plan->strip : plan->tile[s];
        part += (double)(stc_length_of(reach) - 1) / (double)size;
    }
    return part;
}

/* The part of a field that rows would spare. It is 0 unless they pay, and all that the group writes
 * to it is temporary. */
static double spared_part(stc_job *const *jobs, int count, const stc_plan *plan,
                          const stc_field *field) {
    double cost = 0, widest_rim = 0;
    for (int number = 0; number < plan->job_count; number++) {
        const stc_touch *write = stc_touch_of(jobs[number], field, true);
        if (!write)
            continue;
        int last = write->replaces ? find_last_reader(jobs, count, number, write) : -1;
        if (last < 0 || last >= plan->job_count)
            return 0;
        double rim = rim_part(jobs, plan, number, write, last);
        cost += ROWS_COST + RIM_COST * rim;
        widest_rim = fmax(widest_rim, rim);
    }
    return cost > 0 && cost < SPARED_COST * (1 - widest_rim) ? 1 - widest_rim : 0;
}

static int count_suited(stc_job *const *jobs, int count, const stc_plan *plan,
                        const stc_field *fields) {
    int suited = 0;
    for (const stc_field *field = fields; field; field = field->next)
        suited += spared_part(jobs, count, plan, field) > 0;
    return suited;
}

void stc_find_temporaries(stc_job *const *jobs, int count, const stc_field *fields,
                          stc_plan *plan) {
    stc_plan deep = *plan;
    if (!jobs[0]->launch.kernel->tile[0] && stc_deepen_tiles(&deep) &&
        count_suited(jobs, count, &deep, fields) > count_suited(jobs, count, plan, fields))
        *plan = deep;
    for (const stc_field *field = fields; field; field = field->next) {
        double spared = spared_part(jobs, count, plan, field);
        if (spared == 0 || plan->rows_count == STC_MOST_ROWS)
            continue;
        plan->bytes = fmax(0, plan->bytes - 2 * spared * (double)(field->end - field->begin));
        for (int number = 0; number < plan->job_count; number++) {
            stc_touch *write = stc_touch_of(jobs[number], field, true);
            if (write) {
                write->last_reader = find_last_reader(jobs, count, number, write);
                write->rows = plan->rows_count;
            }
        }
        plan->rows_count++;
    }
}
