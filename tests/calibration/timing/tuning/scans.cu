// Work that threads share along a row: prefix sums, softmax, layer norm and a sort.
#include "tests/calibration/timing/helpers.cuh"

__global__ void scan_doubling(const int *in, int *out) {
    __shared__ int sums[2][512];
    int t = threadIdx.x, now = 0;
    sums[0][t] = in[thread_index()];
    for (int gap = 1; gap < 512; gap *= 2, now ^= 1) {
        __syncthreads();
        sums[now ^ 1][t] = sums[now][t] + (t >= gap ? sums[now][t - gap] : 0);
    }
    out[thread_index()] = sums[now][t];
}
__device__ int warp_scan(int value) {
    for (int gap = 1; gap < 32; gap *= 2) {
        int below = __shfl_up_sync(~0u, value, gap);
        if (threadIdx.x % 32 >= gap) value += below;
    }
    return value;
}
__global__ void scan_shuffles(const int *in, int *out) {
    __shared__ int totals[32];
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32, sum = warp_scan(in[thread_index()]);
    if (lane == 31) totals[warp] = sum;
    __syncthreads();
    if (warp == 0) totals[lane] = warp_scan(lane < 16 ? totals[lane] : 0);
    __syncthreads();
    out[thread_index()] = sum + (warp ? totals[warp - 1] : 0);
}
__global__ void softmax_thread(const float *in, float *out, int cols) {
    in += thread_index() * cols, out += thread_index() * cols;
    float top = -INFINITY, sum = 0;
    for (int c = 0; c < cols; c++) top = fmaxf(top, in[c]);
    for (int c = 0; c < cols; c++) sum += expf(in[c] - top);
    for (int c = 0; c < cols; c++) out[c] = expf(in[c] - top) / sum;
}
__device__ float warp_max(float value) {
    for (int d = 16; d; d /= 2) value = fmaxf(value, __shfl_xor_sync(~0u, value, d));
    return value;
}
__global__ void softmax_warp(const float *in, float *out, int cols) {
    int row = thread_index() / 32, lane = threadIdx.x % 32;
    in += row * cols, out += row * cols;
    float top = -INFINITY, sum = 0;
    for (int c = lane; c < cols; c += 32) top = fmaxf(top, in[c]);
    top = warp_max(top);
    for (int c = lane; c < cols; c += 32) sum += expf(in[c] - top);
    sum = warp_sum(sum);
    for (int c = lane; c < cols; c += 32) out[c] = expf(in[c] - top) / sum;
}
template <int COLS> __global__ void softmax_registers(const float *in, float *out) {
    int first = thread_index() / 32 * COLS + threadIdx.x % 32;
    float own[COLS / 32], top = -INFINITY, sum = 0;
    for (int j = 0; j < COLS / 32; j++) top = fmaxf(top, own[j] = in[first + 32 * j]);
    top = warp_max(top);
    for (float &value : own) sum += value = __expf(value - top);
    float scale = 1 / warp_sum(sum);
    for (int j = 0; j < COLS / 32; j++) out[first + 32 * j] = own[j] * scale;
}
__global__ void layer_norm(const float *in, const float *gain, float *out, int cols) {
    __shared__ float sums[8], squares[8];
    in += blockIdx.x * cols, out += blockIdx.x * cols;
    float sum = 0, square = 0;
    for (int c = threadIdx.x; c < cols; c += 256) sum += in[c], square += in[c] * in[c];
    sum = warp_sum(sum), square = warp_sum(square);
    if (threadIdx.x % 32 == 0) sums[threadIdx.x / 32] = sum, squares[threadIdx.x / 32] = square;
    __syncthreads();
    sum = square = 0;
    for (int w = 0; w < 8; w++) sum += sums[w], square += squares[w];
    float mean = sum / cols, scale = rsqrtf(square / cols - mean * mean + 1e-5f);
    for (int c = threadIdx.x; c < cols; c += 256) out[c] = (in[c] - mean) * scale * gain[c];
}
__global__ void sort_bitonic(const int *in, int *out) {
    __shared__ int keys[512];
    int t = threadIdx.x;
    keys[t] = in[thread_index()];
    for (int run = 2; run <= 512; run *= 2)
        for (int gap = run / 2; gap; gap /= 2) {
            __syncthreads();
            int other = t ^ gap;
            if (other < t) continue;
            int low = keys[t], high = keys[other];
            if ((low > high) == !(t & run)) keys[t] = high, keys[other] = low;
        }
    __syncthreads();
    out[thread_index()] = keys[t];
}
__global__ void sort_by_rank(const int *in, int *out) {
    __shared__ int keys[512];
    int t = threadIdx.x, key = keys[t] = in[thread_index()], rank = 0;
    __syncthreads();
    for (int j = 0; j < 512; j++) rank += keys[j] < key || (keys[j] == key && j < t);
    out[blockIdx.x * 512 + rank] = key;
}

int main() {
    const int n = 1 << 21, cols = 256, rows = n / cols, keys = 1 << 17;
    int *numbers = random_buffer<int>(n, 1, 100003), *sums = zero_buffer<int>(n);
    scan_doubling<<<n / 512, 512>>>(numbers, sums); digest("doubling", sums, n);
    scan_shuffles<<<n / 512, 512>>>(numbers, sums); digest("shuffles", sums, n);
    float *in = random_buffer<float>(2 * n, 2), *out = zero_buffer<float>(2 * n);
    softmax_thread<<<rows / 64, 64>>>(in, out, cols); digest("thread", out, n);
    softmax_warp<<<rows / 4, 128>>>(in, out, cols); digest("warp", out, n);
    softmax_registers<cols><<<rows / 4, 128>>>(in, out); digest("registers", out, n);
    layer_norm<<<2048, 256>>>(in, in, out, 2048); digest("layer_norm", out, 2 * n);
    sort_bitonic<<<keys / 512, 512>>>(numbers, sums); digest("bitonic", sums, keys);
    sort_by_rank<<<keys / 512, 512>>>(numbers, sums); digest("rank", sums, keys);
}
