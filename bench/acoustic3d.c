#include "plain.h"

typedef FLOAT (*restrict grid)[N][N];

#define SHELL(r)                                                                                   \
    (Now[k][j][i - r] + Now[k][j][i + r] + Now[k][j - r][i] + Now[k][j + r][i] +                   \
     Now[k - r][j][i] + Now[k + r][j][i])

static void step(grid Old, grid Now, grid Courant) {
    static const FLOAT weights[] = {-205.0 / 24, 8.0 / 5, -1.0 / 5, 8.0 / 315, -1.0 / 560};
#pragma omp parallel for
    for (int k = 4; k < N - 4; k++)
        for (int j = 4; j < N - 4; j++)
#pragma omp simd
            for (int i = 4; i < N - 4; i++) {
                FLOAT laplacian = weights[0] * Now[k][j][i] + weights[1] * SHELL(1) +
                                  weights[2] * SHELL(2) + weights[3] * SHELL(3) +
                                  weights[4] * SHELL(4);
                Old[k][j][i] = 2 * Now[k][j][i] - Old[k][j][i] + Courant[k][j][i] * laplacian;
            }
}

int main(void) {
    size_t count = (size_t)N * N * N;
    FLOAT(*Now)[N][N] = zeros(count), (*Old)[N][N] = zeros(count), (*Courant)[N][N] = zeros(count);
    for (int k = 1; k <= N; k++)
        for (int j = 1; j <= N; j++)
            for (int i = 1; i <= N; i++) {
                Now[k - 1][j - 1][i - 1] = 1 + (7 * i + 13 * j + 29 * k) % 101 / 101.0;
                Old[k - 1][j - 1][i - 1] = Now[k - 1][j - 1][i - 1];
                Courant[k - 1][j - 1][i - 1] = 0.05 + (i + 2 * j + 3 * k) % 17 / 170.0;
            }
    double began = omp_get_wtime();
    for (int it = 0; it < STEPS; it++) {
        step(Old, Now, Courant);
        void *new = Old;
        Old = Now;
        Now = new;
    }
    report(omp_get_wtime() - began, (FLOAT *)Now, count, Now[N / 4 - 1][N / 3 - 1][N / 2 - 1]);
}
