/* What the plain C solvers share. They are the loops that a careful C programmer writes by hand:
 * one threaded, vectorised sweep per kernel, with divisions hoisted. N and STEPS come from -D. */
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include <omp.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 64
#define STEPS 8
#endif

static void *zeros(size_t count) {
    double *data = malloc(count * sizeof *data);
    if (!data)
        abort();
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        data[i] = 0;
    return data;
}

static void report(double seconds, const double *field, size_t count, double probe) {
    long double total = 0;
    for (size_t i = 0; i < count; i++)
        total += field[i];
    printf("rate %.1f\ncheck %.12e %.12e\n", 1e-6 * count * STEPS / seconds, (double)total, probe);
}

#endif
