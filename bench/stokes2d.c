#include "plain.h"

#define SWEEP(ny, nx)                                                                              \
    _Pragma("omp parallel for") for (int j = 0; j < (ny); j++)                                     \
        _Pragma("omp simd") for (int i = 0; i < (nx); i++)

int main(void) {
    size_t count = (size_t)N * N, room = count + N;
    const double dx = 10.0 / (N - 1), rx = 1 / dx, ry = (N - 1) / 11.0;
    const double dp = 1.0 / N, dv = dx * dx / 8.2, damp = 1 - 4.0 / N;
    double(*P)[N] = zeros(room), (*Div)[N] = zeros(room), (*Eta)[N] = zeros(room);
    double(*Load)[N] = zeros(room), (*Sxx)[N] = zeros(room), (*Syy)[N] = zeros(room);
    double(*Sxy)[N - 1] = zeros(room), (*Vx)[N + 1] = zeros(room), (*Vy)[N] = zeros(room);
    double(*Ax)[N - 1] = zeros(room), (*Ay)[N - 2] = zeros(room);
    SWEEP(N, N) {
        P[j][i] = 1 + (7 * (i + 1) + 13 * (j + 1)) % 101 / 101.0;
        Eta[j][i] = 0.5 + (i + 1 + 2 * (j + 1)) % 17 / 34.0;
        Load[j][i] = (3 * (i + 1) + j + 1) % 23 / 23.0;
    }
    double began = omp_get_wtime();
    for (int it = 0; it < STEPS; it++) {
        SWEEP(N, N) {
            Div[j][i] = (Vx[j][i + 1] - Vx[j][i]) * rx + (Vy[j + 1][i] - Vy[j][i]) * ry;
            P[j][i] -= dp * Eta[j][i] * Div[j][i];
        }
#pragma omp parallel for
        for (int j = 0; j < N; j++) {
#pragma omp simd
            for (int i = 0; i < N; i++) {
                double third = Div[j][i] * (1.0 / 3);
                Sxx[j][i] = 2 * Eta[j][i] * ((Vx[j][i + 1] - Vx[j][i]) * rx - third);
                Syy[j][i] = 2 * Eta[j][i] * ((Vy[j + 1][i] - Vy[j][i]) * ry - third);
            }
            if (j < N - 1)
#pragma omp simd
                for (int i = 0; i < N - 1; i++)
                    Sxy[j][i] = (Eta[j][i] + Eta[j][i + 1] + Eta[j + 1][i] + Eta[j + 1][i + 1]) *
                                0.25 *
                                ((Vx[j + 1][i + 1] - Vx[j][i + 1]) * ry +
                                 (Vy[j + 1][i + 1] - Vy[j + 1][i]) * rx);
        }
#pragma omp parallel for
        for (int j = 0; j < N - 1; j++) {
            if (j < N - 2) {
#pragma omp simd
                for (int i = 0; i < N - 1; i++)
                    Ax[j][i] =
                        damp * Ax[j][i] +
                        ((Sxx[j + 1][i + 1] - Sxx[j + 1][i]) - (P[j + 1][i + 1] - P[j + 1][i])) *
                            rx +
                        (Sxy[j + 1][i] - Sxy[j][i]) * ry;
            }
#pragma omp simd
            for (int i = 0; i < N - 2; i++)
                Ay[j][i] =
                    damp * Ay[j][i] +
                    ((Syy[j + 1][i + 1] - Syy[j][i + 1]) - (P[j + 1][i + 1] - P[j][i + 1])) * ry +
                    (Sxy[j][i + 1] - Sxy[j][i]) * rx + (Load[j][i + 1] + Load[j + 1][i + 1]) * 0.5;
        }
        SWEEP(N - 2, N - 1) Vx[j + 1][i + 1] += dv * Ax[j][i];
        SWEEP(N - 1, N - 2) Vy[j + 1][i + 1] += dv * Ay[j][i];
        for (int n = 0; n <= N; n++) {
            Vx[0][n] = Vx[1][n];
            Vx[N - 1][n] = Vx[N - 2][n];
            Vy[n][0] = Vy[n][1];
            Vy[n][N - 1] = Vy[n][N - 2];
        }
        if (has_converged(it + 1, (double *)Div, NULL, count))
            break;
    }
    report(omp_get_wtime() - began, (double *)P, count, P[N / 3 - 1][N / 2 - 1]);
}
