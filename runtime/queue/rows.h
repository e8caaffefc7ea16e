/* One thread's stand-in for the part of a field that a temporary takes in a tile. All tiles and
 * steps reuse the same few rows, and only the rim that tiles share passes through the field. So any
 * tile may just as well use the field itself. */
#ifndef QUEUE_ROWS_H
#define QUEUE_ROWS_H

#include "queue/job.h"

typedef struct stc_rows {
    char *memory; /* from malloc, or NULL */
    size_t capacity;

    int last_reader; /* it is in use up to the job of this number */
    const stc_field *field;
    int64_t element_size, stride[STC_SPACE_RANK];
    uintptr_t origin; /* where the field's first element would lie */
    stc_block written;
    stc_block used_up; /* the elements of those that no other tile reads */
} stc_rows;

/* Comes before the job of this number writes a temporary. `pieces` are the points that each job has
 * in the tile. The rows stay out of use if there is no room for them. */
void stc_open_rows(stc_rows *rows, stc_job *const *jobs, const stc_block *pieces, int number,
                   const stc_touch *write);

/* Comes after that job, and stores what other tiles will read. */
void stc_store_rim(const stc_rows *rows);

/* If an array lies in the field, describes it as it lies in the rows, and returns true. */
bool stc_show_rows(const stc_rows *rows, const stc_array *array, stc_array *stand_in);

#endif
