// Kernels that wait: chains of loads, few warps, local memory, and scattered addresses.
#include "tests/calibration/timing/helpers.cuh"

__global__ void chase(const unsigned *next, unsigned *out, int spacing, int hops) {
    unsigned at = thread_index() * spacing;
    for (int hop = 0; hop < hops; hop++) at = next[at];
    out[thread_index()] = at;
}
// One cycle through `count` places, a power of two, that lie `spacing` words apart.
unsigned *ring(unsigned count, unsigned spacing) {
    return buffer_of<unsigned>(count * spacing, [=](unsigned i) { return (i / spacing * 1664525u + 12345) % count * spacing; });
}
// Launched with unused shared memory, to keep blocks off the SM.
template <int IN_FLIGHT> __global__ void copy_starved(const float *in, float *out) {
    int first = blockIdx.x * blockDim.x * IN_FLIGHT + threadIdx.x;
    float held[IN_FLIGHT];
    for (int j = 0; j < IN_FLIGHT; j++) held[j] = in[first + j * blockDim.x];
    for (int j = 0; j < IN_FLIGHT; j++) out[first + j * blockDim.x] = held[j];
}
// An index that is not a constant puts the array in local memory.
__global__ void commonest_digit(unsigned *out, int draws) {
    unsigned counts[32] = {}, most = 0;
    for (int d = 0; d < draws; d++) counts[scramble(thread_index() * draws + d) % 32]++;
    for (unsigned count : counts) most = max(most, count);
    out[thread_index()] = most;
}
template <int BLOCKS> __global__ void __launch_bounds__(256, BLOCKS) stir(unsigned *out, int rounds) {
    unsigned state[48], sum = 0;
#pragma unroll
    for (int j = 0; j < 48; j++) state[j] = thread_index() * (j + 3);
#pragma unroll 1
    for (int round = 0; round < rounds; round++)
#pragma unroll
        for (int j = 0; j < 48; j++) state[j] += state[(j + 7) % 48] * state[(j + 19) % 48];
#pragma unroll
    for (int j = 0; j < 48; j++) sum ^= state[j];
    out[thread_index()] = sum;
}
__global__ void gather(const unsigned *place, const float *in, float *out) { out[thread_index()] = in[place[thread_index()]]; }
__global__ void scatter(const unsigned *place, const float *in, float *out) { out[place[thread_index()]] = in[thread_index()]; }
// Sparse rows of equal length, stored so that a warp's reads are neighbours.
__global__ void spmv_ell(const unsigned *column, const float *value, const float *x, float *y, int width) {
    float sum = 0;
    for (int k = 0; k < width; k++) {
        int at = k * thread_count() + thread_index();
        sum += value[at] * x[column[at] % 65536];
    }
    y[thread_index()] = sum;
}

int main() {
    const int n = 1 << 21, threads = SMS * 4 * 256;
    unsigned *words = zero_buffer<unsigned>(threads), *far = ring(1 << 17, 32);
    chase<<<1, 1>>>(ring(32, 32), words, 32, 2000); digest("chase_l1", words, 1);
    chase<<<1, 1>>>(far, words, 32, 200); digest("chase_dram", words, 1);
    chase<<<SMS, 64>>>(far, words, 32, 100); digest("chase_many", words, SMS * 64);

    float *in = random_buffer<float>(n, 1), *out = zero_buffer<float>(n);
    const int unused = 100 << 10;
    copy_starved<1><<<n / 128, 128, allow_shared(copy_starved<1>, unused)>>>(in, out); digest("starved_1", out, n);
    copy_starved<8><<<n / 1024, 128, allow_shared(copy_starved<8>, unused)>>>(in, out); digest("starved_8", out, n);

    commonest_digit<<<SMS * 4, 256>>>(words, 48); digest("local", words, threads);
    stir<1><<<SMS * 4, 256>>>(words, 24); digest("registers", words, threads);
    stir<8><<<SMS * 4, 256>>>(words, 24); digest("spills", words, threads);

    unsigned *place = buffer_of<unsigned>(n, [](unsigned i) { return i * 2654435761u % n; });
    gather<<<n / 256, 256>>>(place, in, out); digest("gather", out, n);
    scatter<<<n / 256, 256>>>(place, in, out); digest("scatter", out, n);
    spmv_ell<<<n / 32 / 256, 256>>>(buffer_of<unsigned>(n, scramble), in, in, out, 32); digest("ell", out, n / 32);
}
