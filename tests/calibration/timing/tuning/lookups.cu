// Addresses that depend on data: searches, forests, embeddings, sparse rows and private arrays.
#include "tests/calibration/timing/helpers.cuh"

__global__ void binary_search(const unsigned *sorted, unsigned *out, int n) {
    unsigned wanted = scramble(thread_index()) % (3 * n);
    int low = 0, high = n;
    while (low < high) {
        int middle = (low + high) / 2;
        if (sorted[middle] < wanted) low = middle + 1;
        else high = middle;
    }
    out[thread_index()] = low;
}
// A parent's number is lower than its child's, and the root is 0.
__global__ void depth_in_tree(const unsigned *parent, unsigned *out, int last) {
    unsigned depth = 0;
    for (unsigned node = last - 97 * thread_index(); node; node = parent[node]) depth++;
    out[thread_index()] = depth;
}
__global__ void embed_by_thread(const float *table, float *out, int words, int width) {
    int word = scramble(thread_index()) % words;
    for (int c = 0; c < width; c++) out[thread_index() * width + c] = table[word * width + c];
}
__global__ void embed_by_warp(const float4 *table, float4 *out, int words) {
    int word = scramble(thread_index() / 32) % words;
    out[thread_index()] = table[word * 32 + threadIdx.x % 32];
}
// LANES lanes share a row. A few rows are much longer than the rest.
template <int LANES> __global__ void spmv_csr(const int *start, const int *column, const float *value, const float *x, float *y) {
    int row = thread_index() / LANES, lane = threadIdx.x % LANES;
    float sum = 0;
    for (int k = start[row] + lane; k < start[row + 1]; k += LANES) sum += value[k] * x[column[k]];
    for (int d = LANES / 2; d; d /= 2) sum += __shfl_down_sync(~0u, sum, d, LANES);
    if (lane == 0) y[row] = sum;
}
__global__ void bit_reverse(const float2 *in, float2 *out, int bits) {
    out[__brev(thread_index()) >> (32 - bits)] = in[thread_index()];
}
// Insertion sort of a private array, which has to live in local memory.
__global__ void median(const float *in, float *out, int count) {
    float window[25];
    for (int i = 0; i < count; i++) {
        float value = in[i * thread_count() + thread_index()];
        int j = i;
        for (; j > 0 && window[j - 1] > value; j--) window[j] = window[j - 1];
        window[j] = value;
    }
    out[thread_index()] = window[count / 2];
}
// Raises a 5 x 5 matrix to a power. Many blocks for each SM leave too few registers.
template <int BLOCKS> __global__ void __launch_bounds__(128, BLOCKS) matrix_power(unsigned *out, int exponent) {
    unsigned base[25], power[25], next[25], trace = 0;
    for (int i = 0; i < 25; i++) power[i] = base[i] = scramble(thread_index() + i);
#pragma unroll 1
    for (int e = 1; e < exponent; e++) {
#pragma unroll
        for (int i = 0; i < 25; i++) {
            next[i] = 0;
            for (int k = 0; k < 5; k++) next[i] += power[i / 5 * 5 + k] * base[k * 5 + i % 5];
        }
        for (int i = 0; i < 25; i++) power[i] = next[i];
    }
    for (int i = 0; i < 5; i++) trace += power[6 * i];
    out[thread_index()] = trace;
}

int main() {
    const int n = 3 << 20, queries = 200 * 1024, words = n / 128, tokens = 20480, rows = 51200;
    unsigned *found = zero_buffer<unsigned>(queries), *sorted = buffer_of<unsigned>(n, [](unsigned i) { return 3 * i; });
    binary_search<<<queries / 256, 256>>>(sorted, found, n); digest("search", found, queries);
    unsigned *parent = buffer_of<unsigned>(n, [](unsigned i) { return i - (i ? 1 + scramble(i) % (i / 3 + 1) : 0); });
    depth_in_tree<<<24, 96>>>(parent, found, n - 1); digest("depth", found, 24 * 96);

    float *table = random_buffer<float>(n, 1, 29), *out = zero_buffer<float>(n);
    embed_by_thread<<<tokens / 128, 128>>>(table, out, words, 128); digest("by_thread", out, tokens * 128);
    embed_by_warp<<<tokens / 8, 256>>>((float4 *)table, (float4 *)out, words); digest("by_warp", out, tokens * 128);

    std::vector<int> starts(rows + 1);
    for (int r = 0; r < rows; r++) starts[r + 1] = starts[r] + (scramble(r) % 100 ? 5 + scramble(r) % 23 : 250);
    int *start = upload(starts), *column = random_buffer<int>(starts[rows], 2, rows);
    spmv_csr<1><<<rows / 256, 256>>>(start, column, table, table, out); digest("csr_1", out, rows);
    spmv_csr<8><<<rows / 32, 256>>>(start, column, table, table, out); digest("csr_8", out, rows);

    bit_reverse<<<(1 << 20) / 512, 512>>>((float2 *)table, (float2 *)out, 20); digest("reverse", out, 2 << 20);
    median<<<600, 128>>>(table, out, 25); digest("median", out, 600 * 128);
    matrix_power<4><<<600, 128>>>(found, 16); digest("power", found, 600 * 128);
    matrix_power<12><<<600, 128>>>(found, 16); digest("power_spilled", found, 600 * 128);
}
