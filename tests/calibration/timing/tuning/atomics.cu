// Atomics on one address and on many, in global and shared memory, and bank conflicts.
#include "tests/calibration/timing/helpers.cuh"

// The compiler makes one atomic of a warp's.
__global__ void count_odd(const unsigned *key, unsigned *count) {
    if (key[thread_index()] & 1) atomicAdd(count, 1);
}
__global__ void count_odd_by_block(const unsigned *key, unsigned *count) {
    int odd = __syncthreads_count(key[thread_index()] & 1);
    if (threadIdx.x == 0) atomicAdd(count, odd);
}
template <class T, int BINS> __global__ void histogram_global(const unsigned *key, T *bins) {
    atomicAdd(&bins[key[thread_index()] % BINS], T(1));
}
template <class T, int BINS> __global__ void histogram_shared(const unsigned *key, T *bins, int n) {
    __shared__ T mine[BINS];
    for (int b = threadIdx.x; b < BINS; b += blockDim.x) mine[b] = 0;
    __syncthreads();
    for (int i = thread_index(); i < n; i += thread_count()) atomicAdd(&mine[key[i] % BINS], T(1 + key[i] / 4096 % 2));
    __syncthreads();
    for (int b = threadIdx.x; b < BINS; b += blockDim.x) atomicAdd(&bins[b], mine[b]);
}
__global__ void accumulate_in_order(const unsigned *key, float *sums, int mask) {
    atomicAdd(&sums[thread_index() & mask], float(key[thread_index()] % 8));
}
// Each atomic's answer is needed before the store.
__global__ void take_tickets(const unsigned *key, unsigned *next, unsigned *taken) {
    unsigned queue = key[thread_index()] % 4096;
    taken[queue * 256 + atomicAdd(&next[queue], 1) % 256] = queue;
}
template <class T, int STRIDE> __global__ void banks(float *out, int steps) {
    __shared__ T words[2048];
    for (int i = threadIdx.x; i < 2048; i += blockDim.x) words[i] = i % 4;
    __syncthreads();
    T sum = 0;
    for (int step = 0; step < steps; step++) sum += words[(threadIdx.x * STRIDE + step) % 2048];
    out[thread_index()] = sum;
}

int main() {
    const int n = 1 << 20, blocks = n / 256, many = 4 * n;
    unsigned *key = buffer_of<unsigned>(many, scramble), *bins = zero_buffer<unsigned>(n);
    float *sums = zero_buffer<float>(n);
    count_odd<<<blocks, 256>>>(key, bins); digest("warp", bins, 1);
    count_odd_by_block<<<blocks, 256>>>(key, bins); digest("block", bins, 1);
    histogram_global<unsigned, 16><<<blocks / 4, 256>>>(key, bins); digest("global_16", bins, 16);
    histogram_global<unsigned, 2048><<<blocks, 256>>>(key, bins); digest("global_2048", bins, 2048);
    histogram_global<float, n><<<blocks, 256>>>(key, sums); digest("global_spread", sums, n);
    histogram_shared<unsigned, 4><<<SMS * 2, 256>>>(key, bins, many); digest("shared_4", bins, 4);
    histogram_shared<unsigned, 2048><<<SMS * 2, 256>>>(key, bins, many); digest("shared_2048", bins, 2048);
    histogram_shared<float, 64><<<SMS * 2, 256>>>(key, sums, many); digest("shared_float", sums, 64);
    accumulate_in_order<<<blocks, 256>>>(key, sums, 8191); digest("in_order", sums, 8192);
    take_tickets<<<blocks / 2, 256>>>(key, zero_buffer<unsigned>(4096), bins); digest("tickets", bins, n);

    const int threads = SMS * 4 * 256;
    banks<float, 1><<<SMS * 4, 256>>>(sums, 256); digest("banks_1", sums, threads);
    banks<float, 4><<<SMS * 4, 256>>>(sums, 256); digest("banks_4", sums, threads);
    banks<float, 32><<<SMS * 4, 256>>>(sums, 256); digest("banks_32", sums, threads);
}
