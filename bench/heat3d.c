#include "plain.h"

typedef double (*restrict grid)[N][N];

static void step(grid Next, grid Now, grid Kappa, double rate, double cx, double cy, double cz) {
#pragma omp parallel for
    for (int k = 1; k < N - 1; k++)
        for (int j = 1; j < N - 1; j++)
#pragma omp simd
            for (int i = 1; i < N - 1; i++) {
                double t = Now[k][j][i];
                Next[k][j][i] = t + rate * Kappa[k][j][i] *
                                        (((Now[k][j][i + 1] - t) - (t - Now[k][j][i - 1])) * cx +
                                         ((Now[k][j + 1][i] - t) - (t - Now[k][j - 1][i])) * cy +
                                         ((Now[k + 1][j][i] - t) - (t - Now[k - 1][j][i])) * cz);
            }
}

int main(void) {
    size_t count = (size_t)N * N * N;
    double dx = 10.0 / (N - 1), dy = 11.0 / (N - 1), dz = 12.0 / (N - 1);
    double(*Now)[N][N] = zeros(count), (*Next)[N][N] = zeros(count), (*Kappa)[N][N] = zeros(count);
    for (int k = 1; k <= N; k++)
        for (int j = 1; j <= N; j++)
            for (int i = 1; i <= N; i++) {
                Now[k - 1][j - 1][i - 1] = 1 + (7 * i + 13 * j + 29 * k) % 101 / 101.0;
                Next[k - 1][j - 1][i - 1] = Now[k - 1][j - 1][i - 1];
                Kappa[k - 1][j - 1][i - 1] = 0.5 + (i + 2 * j + 3 * k) % 17 / 34.0;
            }
    double began = omp_get_wtime();
    for (int it = 0; it < STEPS; it++) {
        step(Next, Now, Kappa, dx * dx / 8.1, 1 / (dx * dx), 1 / (dy * dy), 1 / (dz * dz));
        void *old = Now;
        Now = Next;
        Next = old;
        if (has_converged(it + 1, (double *)Now, (double *)Next, count))
            break;
    }
    report(omp_get_wtime() - began, (double *)Now, count, Now[N / 4 - 1][N / 3 - 1][N / 2 - 1]);
}
