// Reductions, a tree scan, norms, compaction and a sort.
#include "tests/calibration/timing/helpers.cuh"
#include <cuda_fp16.h>

__global__ void dot_strided_tree(const double *a, const double *b, double *parts) {
    __shared__ double part[256];
    int t = threadIdx.x;
    part[t] = a[thread_index()] * b[thread_index()];
    for (int gap = 1; gap < 256; gap *= 2) {
        __syncthreads();
        if (2 * gap * t < 256) part[2 * gap * t] += part[2 * gap * t + gap];
    }
    if (t == 0) parts[blockIdx.x] = part[0];
}
__global__ void dot_coarse(const double *a, const double *b, double *total, int n) {
    double sum = 0;
    for (int i = thread_index(); i < n; i += thread_count()) sum += a[i] * b[i];
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void column_argmax(const float *in, int *best, int rows) {
    float top = -1;
    int found = 0;
    for (int r = 0; r < rows; r++) {
        float value = in[r * thread_count() + thread_index()];
        if (value > top) top = value, found = r;
    }
    best[thread_index()] = found;
}
// Blelloch's scan of 512 numbers by 256 threads.
template <bool PAD> __global__ void scan_tree(const int *in, int *out) {
    __shared__ int cells[512 + 16];
    auto cell = [&](int i) -> int & { return cells[PAD ? i + i / 32 : i]; };
    int t = threadIdx.x, first = blockIdx.x * 512;
    cell(t) = in[first + t], cell(t + 256) = in[first + t + 256];
    for (int gap = 1; gap < 512; gap *= 2) {
        __syncthreads();
        int right = 2 * gap * (t + 1) - 1;
        if (right < 512) cell(right) += cell(right - gap);
    }
    if (t == 0) cell(511) = 0;
    for (int gap = 256; gap; gap /= 2) {
        __syncthreads();
        int right = 2 * gap * (t + 1) - 1;
        if (right < 512) {
            int left = cell(right - gap);
            cell(right - gap) = cell(right), cell(right) += left;
        }
    }
    __syncthreads();
    out[first + t] = cell(t), out[first + t + 256] = cell(t + 256);
}
__global__ void rms_norm_half2(const half2 *in, half2 *out, int pairs) {
    int first = thread_index() / 32 * pairs;
    float sum = 0;
    for (int c = threadIdx.x % 32; c < pairs; c += 32) {
        float2 v = __half22float2(in[first + c]);
        sum += v.x * v.x + v.y * v.y;
    }
    half2 scale = __float2half2_rn(rsqrtf(warp_sum(sum) / (2 * pairs) + 1e-6f));
    for (int c = threadIdx.x % 32; c < pairs; c += 32) out[first + c] = __hmul2(in[first + c], scale);
}
// The logarithm of softmax's denominator, in one pass with a running maximum.
__global__ void log_sum_exp(const float *in, float *out, int cols) {
    __shared__ float tops[128], sums[128];
    int t = threadIdx.x;
    float top = -1e30f, sum = 0;
    auto merge = [&](float other_top, float other_sum) {
        float higher = fmaxf(top, other_top);
        sum = sum * expf(top - higher) + other_sum * expf(other_top - higher), top = higher;
    };
    for (int c = t; c < cols; c += 128) merge(in[blockIdx.x * cols + c], 1);
    for (int gap = 64; gap; gap /= 2) {
        if (t >= gap && t < 2 * gap) tops[t] = top, sums[t] = sum;
        __syncthreads();
        if (t < gap) merge(tops[t + gap], sums[t + gap]);
    }
    if (t == 0) out[blockIdx.x] = top + logf(sum);
}
// Every kept value is the same, so the order of the warps does not show.
__global__ void compact(const int *in, int *out, int *count) {
    int value = in[thread_index()], lane = threadIdx.x % 32, first = 0;
    unsigned keeping = __ballot_sync(~0u, value == 3);
    if (lane == 0) first = atomicAdd(count, __popc(keeping));
    first = __shfl_sync(~0u, first, 0);
    if (value == 3) out[first + __popc(keeping & ((1u << lane) - 1))] = value;
}
__global__ void sort_odd_even(const int *in, int *out) {
    __shared__ int keys[128];
    int t = threadIdx.x, first = blockIdx.x * 128;
    keys[t] = in[first + t], keys[t + 64] = in[first + t + 64];
    for (int round = 0; round < 128; round++) {
        __syncthreads();
        int i = 2 * t + round % 2;
        if (i + 1 < 128 && keys[i] > keys[i + 1]) {
            int larger = keys[i];
            keys[i] = keys[i + 1], keys[i + 1] = larger;
        }
    }
    __syncthreads();
    out[first + t] = keys[t], out[first + t + 64] = keys[t + 64];
}

int main() {
    const int n = 3 << 19, rows = 320, cols = 12288, cells = rows * cols;
    double *a = random_buffer<double>(n, 1), *b = random_buffer<double>(n, 2), *parts = zero_buffer<double>(n / 256);
    dot_strided_tree<<<n / 256, 256>>>(a, b, parts); digest("tree", parts, n / 256);
    dot_coarse<<<SMS * 3, 256>>>(a, b, parts, n); digest("coarse", parts, 1);
    float *in = random_buffer<float>(cells, 3, 13), *out = zero_buffer<float>(cells);
    int *numbers = random_buffer<int>(n, 4, 7), *results = zero_buffer<int>(n);
    column_argmax<<<cols / 96, 96>>>(in, results, rows); digest("argmax", results, cols);
    scan_tree<false><<<n / 512, 256>>>(numbers, results); digest("scan", results, n);
    scan_tree<true><<<n / 512, 256>>>(numbers, results); digest("scan_padded", results, n);
    half2 *halves = (half2 *)random_buffer<half>(2 * cells, 5);
    rms_norm_half2<<<cells / 640 / 8, 256>>>(halves, (half2 *)out, 640); digest("rms", out, cells);
    log_sum_exp<<<cells / 5120, 128>>>(in, out, 5120); digest("log_sum_exp", out, cells / 5120);
    compact<<<n / 512, 512>>>(numbers, results, zero_buffer<int>(1)); digest("compact", results, n);
    sort_odd_even<<<1536, 64>>>(random_buffer<int>(n / 8, 6, 65521), results); digest("odd_even", results, n / 8);
}
