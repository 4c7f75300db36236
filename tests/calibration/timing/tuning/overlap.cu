// One FP32 product, with its tiles loaded four ways: only two overlap the arithmetic.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_pipeline.h>

// 256 threads make 64 x 64 results, and each moves four floats of either tile.
struct Tiles { alignas(16) float a[64][16], b[16][64]; };
using Sums = float[4][4];

__device__ const float4 *a_source(const float *a, int k, int step) {
    return (const float4 *)&a[(blockIdx.y * 64 + threadIdx.x / 4) * k + step * 16 + threadIdx.x % 4 * 4];
}
__device__ const float4 *b_source(const float *b, int n, int step) {
    return (const float4 *)&b[(step * 16 + threadIdx.x / 16) * n + blockIdx.x * 64 + threadIdx.x % 16 * 4];
}
__device__ void put(Tiles &tiles, float4 a, float4 b) {
    ((float4 *)tiles.a)[threadIdx.x] = a, ((float4 *)tiles.b)[threadIdx.x] = b;
}
__device__ void multiply(Sums &sums, const Tiles &tiles) {
#pragma unroll
    for (int d = 0; d < 16; d++)
        for (int i = 0; i < 4; i++)
            for (int j = 0; j < 4; j++) sums[i][j] += tiles.a[threadIdx.x / 16 * 4 + i][d] * tiles.b[d][threadIdx.x % 16 * 4 + j];
}
__device__ void store(float *c, int n, const Sums &sums) {
    c += (blockIdx.y * 64 + threadIdx.x / 16 * 4) * n + blockIdx.x * 64 + threadIdx.x % 16 * 4;
    for (int i = 0; i < 4; i++) *(float4 *)&c[i * n] = {sums[i][0], sums[i][1], sums[i][2], sums[i][3]};
}

__global__ void single_buffer(const float *a, const float *b, float *c, int n, int k) {
    __shared__ Tiles tiles;
    Sums sums = {};
    for (int step = 0; step < k / 16; step++) {
        put(tiles, *a_source(a, k, step), *b_source(b, n, step));
        __syncthreads();
        multiply(sums, tiles);
        __syncthreads();
    }
    store(c, n, sums);
}
__global__ void double_buffer(const float *a, const float *b, float *c, int n, int k) {
    __shared__ Tiles tiles[2];
    Sums sums = {};
    float4 next_a = *a_source(a, k, 0), next_b = *b_source(b, n, 0);
    for (int step = 0; step < k / 16; step++) {
        put(tiles[step % 2], next_a, next_b);
        __syncthreads();
        if (step + 1 < k / 16) next_a = *a_source(a, k, step + 1), next_b = *b_source(b, n, step + 1);
        multiply(sums, tiles[step % 2]);
    }
    store(c, n, sums);
}
template <bool OVERLAP> __global__ void async_copies(const float *a, const float *b, float *c, int n, int k) {
    __shared__ Tiles tiles[2];
    auto fetch = [&](int step) {
        __pipeline_memcpy_async((float4 *)tiles[step % 2].a + threadIdx.x, a_source(a, k, step), 16);
        __pipeline_memcpy_async((float4 *)tiles[step % 2].b + threadIdx.x, b_source(b, n, step), 16);
        __pipeline_commit();
    };
    Sums sums = {};
    if (OVERLAP) fetch(0);
    for (int step = 0; step < k / 16; step++) {
        if (!OVERLAP) fetch(step);
        __pipeline_wait_prior(0);
        __syncthreads();
        if (OVERLAP && step + 1 < k / 16) fetch(step + 1);
        multiply(sums, tiles[step % 2]);
    }
    store(c, n, sums);
}

int main() {
    const int m = 704, n = 768, k = 768;
    float *a = random_buffer<float>(m * k, 1), *b = random_buffer<float>(k * n, 2), *c = zero_buffer<float>(m * n);
    dim3 grid(n / 64, m / 64);
    single_buffer<<<grid, 256>>>(a, b, c, n, k); digest("single", c, m * n);
    double_buffer<<<grid, 256>>>(a, b, c, n, k); digest("double", c, m * n);
    async_copies<false><<<grid, 256>>>(a, b, c, n, k); digest("async", c, m * n);
    async_copies<true><<<grid, 256>>>(a, b, c, n, k); digest("overlap", c, m * n);
}
