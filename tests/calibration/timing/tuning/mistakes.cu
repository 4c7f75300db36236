// What beginners write: work left to one thread or one block, queues at one word, and a CPU's loops.
#include "tests/calibration/timing/helpers.cuh"

__global__ void add(const float *a, const float *b, float *c) { c[thread_index()] = a[thread_index()] + b[thread_index()]; }
__global__ void add_in_first_block(const float *a, const float *b, float *c, int n) {
    if (blockIdx.x == 0) for (int i = threadIdx.x; i < n; i += blockDim.x) c[i] = a[i] + b[i];
}
__global__ void add_in_first_thread(const float *a, const float *b, float *c, int n) {
    if (thread_index() == 0) for (int i = 0; i < n; i++) c[i] = a[i] + b[i];
}
__global__ void add_in_pieces(const float *x, float *y, int share) {
    for (int i = thread_index() * share; i < (thread_index() + 1) * share; i++) y[i] += 2 * x[i];
}
__global__ void add_bias_by_rows(const float *in, const float *bias, float *out, int rows, int cols) {
    int row = thread_index();
    if (row < rows) for (int col = 0; col < cols; col++) out[row * cols + col] = in[row * cols + col] + bias[col];
}
__global__ void sum_by_leaders(const float *x, float *total, int n) {
    if (threadIdx.x > 0) return;
    float sum = 0;
    for (int i = thread_index(); i < min(thread_index() + blockDim.x, n); i++) sum += x[i];
    atomicAdd(total, sum);
}
__global__ void sum_tile_by_leader(const float *x, float *total) {
    __shared__ float tile[256];
    tile[threadIdx.x] = x[thread_index()];
    __syncthreads();
    if (threadIdx.x > 0) return;
    float sum = 0;
    for (int i = 0; i < blockDim.x; i++) sum += tile[i];
    total[blockIdx.x] = sum;
}
__global__ void sum_in_shared_word(const float *x, float *total) {
    __shared__ float sum;
    if (threadIdx.x == 0) sum = 0;
    __syncthreads();
    atomicAdd(&sum, x[thread_index()]);
    __syncthreads();
    if (threadIdx.x == 0) total[blockIdx.x] = sum;
}
template <class T> __global__ void sum_by_warps(const float *x, T *total) {
    T sum = warp_sum(T(x[thread_index()]));
    if (threadIdx.x % 32 == 0) atomicAdd(total, sum);
}
__global__ void transpose_by_leaders(const float *in, float *out, int side) {
    if (threadIdx.x > 0) return;
    for (int y = blockIdx.y * 32; y < min(blockIdx.y * 32 + 32, side); y++)
        for (int x = blockIdx.x * 32; x < min(blockIdx.x * 32 + 32, side); x++) out[x * side + y] = in[y * side + x];
}
__global__ void softmax_in_three_passes(const float *x, float *y, int cols) {
    int lane = threadIdx.x % 32;
    x += thread_index() / 32 * cols;
    y += thread_index() / 32 * cols;
    float largest = 0, sum = 0;
    for (int col = lane; col < cols; col += 32) largest = fmaxf(largest, x[col]);
    for (int d = 16; d; d /= 2) largest = fmaxf(largest, __shfl_xor_sync(~0u, largest, d));
    for (int col = lane; col < cols; col += 32) sum += expf(x[col] - largest);
    sum = warp_sum(sum);
    for (int col = lane; col < cols; col += 32) y[col] = expf(x[col] - largest) / sum;
}

int main() {
    const int n = 1 << 24, m = 1 << 22;
    float *a = random_buffer<float>(n, 1), *b = random_buffer<float>(n, 2), *c = zero_buffer<float>(n);
    add<<<n / 256, 256>>>(a, b, c); digest("add", c, m);
    add_in_first_block<<<1024, 256>>>(a, b, c, 1 << 18); digest("first_block", c, m);
    add_in_first_thread<<<16, 256>>>(a, b, c, 4096); digest("first_thread", c, m);
    add_in_pieces<<<1024, 256>>>(a, c, 16); digest("pieces_16", c, m);
    add_in_pieces<<<1024, 256>>>(a, c, 64); digest("pieces_64", c, m);
    add_in_pieces<<<128, 256>>>(a, c, 128); digest("pieces_128", c, m);
    add_bias_by_rows<<<m / 256, 256>>>(a, b, c, 2048, 2048); digest("rows_in_large_grid", c, m);
    add_bias_by_rows<<<16, 256>>>(a, b, c, 4000, 1000); digest("rows", c, m);
    sum_by_leaders<<<m / 1024, 1024>>>(a, zero_buffer<float>(1), m); digest("leaders_1024", c, 1);
    sum_by_leaders<<<m / 256, 256>>>(a, zero_buffer<float>(1), m); digest("leaders_256", c, 1);
    sum_tile_by_leader<<<m / 256, 256>>>(a, c); digest("tile_leader", c, m);
    sum_in_shared_word<<<1024, 1024>>>(a, c); digest("shared_word_1024", c, m);
    sum_in_shared_word<<<8192, 128>>>(a, c); digest("shared_word_128", c, m);
    sum_by_warps<<<1024, 1024>>>(a, zero_buffer<float>(1)); digest("warps_float", c, 1);
    sum_by_warps<<<1024, 1024>>>(a, zero_buffer<double>(1)); digest("warps_double", c, 1);
    transpose_by_leaders<<<dim3(64, 64), 256>>>(a, c, 2048); digest("transpose_leaders", c, m);
    softmax_in_three_passes<<<4096, 128>>>(a, c, 1024); digest("softmax_long", c, 1);
    softmax_in_three_passes<<<4096, 128>>>(a, c, 256); digest("softmax_short", c, 1);
}
