// Small numerical programs: prices, primes, common divisors, orbits and dice.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_fp16.h>

template <class Real> __global__ void black_scholes(const float *seed, float *price) {
    Real spot = 20 + seed[thread_index()], strike = 40, years = Real(0.25f) + thread_index() % 8;
    Real rate = Real(0.03f), spread = Real(0.3f) * sqrt(years);
    Real d = (log(spot / strike) + rate * years) / spread + spread / 2;
    auto normal = [](Real x) { return erfc(x * Real(-0.70710678f)) / 2; };
    price[thread_index()] = spot * normal(d) - strike * exp(-rate * years) * normal(d - spread);
}
__global__ void is_prime(int *out, int first) {
    int number = first + 2 * thread_index(), factor = 3;
    while (factor * factor <= number && number % factor) factor += 2;
    out[thread_index()] = factor * factor > number;
}
__device__ unsigned long long wide_number(unsigned i) { return (unsigned long long)scramble(i) << 12 | 1; }
__global__ void gcd_euclid(int *out) {
    unsigned long long a = wide_number(2 * thread_index()), b = wide_number(2 * thread_index() + 1);
    while (b) {
        unsigned long long rest = a % b;
        a = b, b = rest;
    }
    out[thread_index()] = a;
}
__global__ void gcd_binary(int *out) {
    unsigned long long a = wide_number(2 * thread_index()), b = wide_number(2 * thread_index() + 1);
    while (b) {
        b >>= __ffsll(b) - 1;
        unsigned long long smaller = min(a, b);
        b = max(a, b) - smaller, a = smaller;
    }
    out[thread_index()] = a;
}
// One long chain of dependent steps, on few warps.
__global__ void pendulum(float *out, int steps) {
    float angle = thread_index() * 1e-3f, speed = 0;
    for (int step = 0; step < steps; step++) speed -= 0.01f * __sinf(angle), angle += 0.01f * speed;
    out[thread_index()] = angle;
}
__global__ void darts(int *out, int throws) {
    unsigned long long state = thread_index();
    int inside = 0;
    for (int t = 0; t < throws; t++) {
        state = state * 6364136223846793005ull + 1442695040888963407ull;
        float x = unsigned(state >> 40) * 0x1p-24f, y = (unsigned(state >> 16) & 0xffffff) * 0x1p-24f;
        inside += x * x + y * y < 1;
    }
    out[thread_index()] = inside;
}
__global__ void polynomial_half2(half2 *values, int degree) {
    half2 x = __floats2half2_rn(thread_index() % 64 / 128.f, -0.25f), sums[4] = {};
    for (int d = 0; d < degree; d++)
        for (int j = 0; j < 4; j++) sums[j] = __hfma2(sums[j], x, __float2half2_rn(1 + j));
    values[thread_index()] = __hadd2(__hadd2(sums[0], sums[1]), __hadd2(sums[2], sums[3]));
}
// A block for each row of the upper triangle, so the early ones have the most to do.
__global__ void close_pairs(const float2 *points, int *out, int n) {
    float2 self = points[blockIdx.x];
    int close = 0;
    for (int j = blockIdx.x + 1 + threadIdx.x; j < n; j += 32)
        close += hypotf(points[j].x - self.x, points[j].y - self.y) < 20;
    close = warp_sum(close);
    if (threadIdx.x == 0) out[blockIdx.x] = close;
}

int main() {
    const int n = 600 * 1024, some = 150 * 1024, points = 3000;
    float *seed = random_buffer<float>(n, 1, 41), *out = zero_buffer<float>(n);
    int *counts = zero_buffer<int>(n);
    black_scholes<float><<<n / 128, 128>>>(seed, out); digest("float", out, n);
    black_scholes<double><<<n / 128, 128>>>(seed, out); digest("double", out, n);
    is_prime<<<400, 160>>>(counts, 100001); digest("primes", counts, 400 * 160);
    gcd_euclid<<<some / 128, 128>>>(counts); digest("euclid", counts, some);
    gcd_binary<<<some / 128, 128>>>(counts); digest("binary", counts, some);
    pendulum<<<40, 64>>>(out, 1500); digest("pendulum", out, 40 * 64);
    darts<<<some / 512, 512>>>(counts, 120); digest("darts", counts, some);
    polynomial_half2<<<some / 320, 320>>>((half2 *)out, 400); digest("half2", out, some);
    close_pairs<<<points, 32>>>((float2 *)seed, counts, points); digest("pairs", counts, points);
}
