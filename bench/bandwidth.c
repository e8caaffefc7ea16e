/* The speed at which memory can serve one sweep per step. Each step reads READ arrays and updates
 * UPDATED others, of POINTS values each, in order and with almost no arithmetic. */
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef POINTS
#define POINTS 4096
#define STEPS 8
#define FLOAT double
#define READ 1
#define UPDATED 1
#endif

/* Arrays begin on a cache line, each at a different place in its page. */
#define PITCH (((size_t)POINTS / 1024 + 1) * 1024 + 144)

static void sweep(FLOAT (*arrays)[PITCH]) {
#pragma omp parallel for simd schedule(simd : static)
    for (size_t i = 0; i < POINTS; i++) {
        FLOAT total = 1;
        for (int n = UPDATED; n < UPDATED + READ; n++)
            total += arrays[n][i];
        for (int n = 0; n < UPDATED; n++)
            arrays[n][i] += total;
    }
}

int main(void) {
    FLOAT(*arrays)[PITCH] = aligned_alloc(64, (READ + UPDATED) * sizeof *arrays);
    if (!arrays)
        abort();
#pragma omp parallel for
    for (size_t i = 0; i < POINTS; i++)
        for (int n = 0; n < READ + UPDATED; n++)
            arrays[n][i] = 1;
    double began = omp_get_wtime();
    for (int it = 0; it < STEPS; it++)
        sweep(arrays);
    printf("rate %.1f\n", 1e-6 * POINTS * STEPS / (omp_get_wtime() - began));
    int status = arrays[0][POINTS - 1] != 1 + STEPS * (1 + READ);
    free(arrays);
    return status;
}
