// FP32 products of other shapes: with b transposed, by strips, by a vector, and in batches.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_pipeline.h>

__global__ void gram_direct(const float *a, const float *bt, float *c, int n, int k) {
    int col = blockIdx.x * 16 + threadIdx.x, row = blockIdx.y * 16 + threadIdx.y;
    float sum = 0;
    for (int d = 0; d < k; d++) sum += a[row * k + d] * bt[col * k + d];
    c[row * n + col] = sum;
}
__global__ void gram_tiled(const float *a, const float *bt, float *c, int n, int k) {
    __shared__ float left[16][17], right[16][17];
    int x = threadIdx.x, y = threadIdx.y;
    float sum = 0;
    for (int first = 0; first < k; first += 16) {
        left[y][x] = a[(blockIdx.y * 16 + y) * k + first + x];
        right[y][x] = bt[(blockIdx.x * 16 + y) * k + first + x];
        __syncthreads();
        for (int d = 0; d < 16; d++) sum += left[y][d] * right[x][d];
        __syncthreads();
    }
    c[(blockIdx.y * 16 + y) * n + blockIdx.x * 16 + x] = sum;
}
// 128 threads make 32 x 128 results, a column each. STAGES - 1 steps load ahead.
template <int STAGES> __global__ void strips(const float *a, const float *b, float *c, int n, int k) {
    __shared__ __align__(16) float left[STAGES][32][16], right[STAGES][16][128];
    int t = threadIdx.x, steps = k / 16;
    a += blockIdx.y * 32 * k, b += blockIdx.x * 128;
    auto fetch = [&](int step) {
        if (step < steps) {
            __pipeline_memcpy_async(&left[step % STAGES][t / 4][t % 4 * 4], &a[t / 4 * k + step * 16 + t % 4 * 4], 16);
            for (int d = t / 32; d < 16; d += 4)
                __pipeline_memcpy_async(&right[step % STAGES][d][t % 32 * 4], &b[(step * 16 + d) * n + t % 32 * 4], 16);
        }
        __pipeline_commit();
    };
    float sums[32] = {};
    for (int step = 0; step < STAGES - 1; step++) fetch(step);
    for (int step = 0; step < steps; step++) {
        fetch(step + STAGES - 1);
        __pipeline_wait_prior(STAGES - 1);
        __syncthreads();
#pragma unroll
        for (int d = 0; d < 16; d++)
#pragma unroll
            for (int r = 0; r < 32; r++) sums[r] += left[step % STAGES][r][d] * right[step % STAGES][d][t];
        __syncthreads();
    }
#pragma unroll
    for (int r = 0; r < 32; r++) c[(blockIdx.y * 32 + r) * n + blockIdx.x * 128 + t] = sums[r];
}
__global__ void matrix_vector(const float4 *a, const float4 *x, float *y, int fours) {
    int row = thread_index() / 32;
    float sum = 0;
    for (int j = threadIdx.x % 32; j < fours; j += 32) {
        float4 u = a[row * fours + j], v = x[j];
        sum += u.x * v.x + u.y * v.y + u.z * v.z + u.w * v.w;
    }
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) y[row] = sum;
}
// A thread for each result of many 8 x 8 products.
__global__ void small_batches(const float *a, const float *b, float *c) {
    int first = thread_index() / 64 * 64, row = threadIdx.x / 8 % 8, col = threadIdx.x % 8;
    float sum = 0;
    for (int d = 0; d < 8; d++) sum += a[first + row * 8 + d] * b[first + d * 8 + col];
    c[thread_index()] = sum;
}

int main() {
    const int cells = 3000 * 2560, small = 1000 * 1024;
    float *a = random_buffer<float>(cells, 1), *b = random_buffer<float>(1 << 20, 2), *c = zero_buffer<float>(1 << 20);
    gram_direct<<<dim3(25, 25), dim3(16, 16)>>>(a, b, c, 400, 320); digest("direct", c, 400 * 400);
    gram_tiled<<<dim3(25, 25), dim3(16, 16)>>>(a, b, c, 400, 320); digest("tiled", c, 400 * 400);
    strips<1><<<dim3(5, 26), 128>>>(a, b, c, 640, 1120); digest("strips_1", c, 832 * 640);
    strips<3><<<dim3(5, 26), 128>>>(a, b, c, 640, 1120); digest("strips_3", c, 832 * 640);
    matrix_vector<<<3000 / 4, 128>>>((float4 *)a, (float4 *)b, c, 2560 / 4); digest("vector", c, 3000);
    small_batches<<<small / 128, 128>>>(a, b, c); digest("batches", c, small);
}
