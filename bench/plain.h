/* What the plain C solvers share. They are the loops that a careful C programmer writes by hand:
 * one threaded, vectorised sweep per kernel, with divisions hoisted. The constants come from -D. */
#ifndef BENCH_PLAIN_H
#define BENCH_PLAIN_H

#include <math.h>
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

#ifndef N
#define N 64
#define STEPS 8
#endif
#ifndef TEST_EVERY
#define TEST_EVERY 0
#endif
#ifndef FLOAT
#define FLOAT double
#endif

static void *zeros(size_t count) {
    FLOAT *data = malloc(count * sizeof *data);
    if (!data)
        abort();
#pragma omp parallel for
    for (size_t i = 0; i < count; i++)
        data[i] = 0;
    return data;
}

/* Every TEST_EVERY steps, tests the largest magnitude in `field`, less `base` if there is one. */
static inline bool has_converged(int step, const double *field, const double *base, size_t count) {
    int every = TEST_EVERY;
    if (!every || step % every)
        return false;
    double residual = 0;
#pragma omp parallel for simd reduction(max : residual)
    for (size_t i = 0; i < count; i++) {
        double magnitude = fabs(base ? field[i] - base[i] : field[i]);
        residual = magnitude > residual ? magnitude : residual;
    }
    printf("check %.12e\n", residual);
    return residual < 1e-12;
}

static void report(double seconds, const FLOAT *field, size_t count, double probe) {
    long double total = 0;
    for (size_t i = 0; i < count; i++)
        total += field[i];
    printf("rate %.1f\ncheck %.12e %.12e\n", 1e-6 * count * STEPS / seconds, (double)total, probe);
}

#endif
