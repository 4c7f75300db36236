// Neighbourhoods read through L1, shared memory and the constant cache.
#include "tests/calibration/timing/helpers.cuh"

constexpr int RADIUS = 8, TAPS = 2 * RADIUS + 1;
__constant__ float weights[256];

// Inputs have a border, so no kernel checks its edges.
__global__ void taps_global(const float *in, const float *w, float *out) {
    float sum = 0;
    for (int j = 0; j < TAPS; j++) sum += w[j] * in[thread_index() + j];
    out[thread_index()] = sum;
}
__global__ void taps_shared(const float *in, float *out) {
    __shared__ float window[256 + 2 * RADIUS];
    window[threadIdx.x] = in[thread_index()];
    if (threadIdx.x < 2 * RADIUS) window[256 + threadIdx.x] = in[thread_index() + 256];
    __syncthreads();
    float sum = 0;
    for (int j = 0; j < TAPS; j++) sum += weights[j] * window[threadIdx.x + j];
    out[thread_index()] = sum;
}
template <bool LANES_DOWN> __global__ void jacobi(const float *in, float *out, int pitch) {
    int across = blockIdx.x * blockDim.x + threadIdx.x + 1, down = blockIdx.y * blockDim.y + threadIdx.y + 1;
    int at = LANES_DOWN ? across * pitch + down : down * pitch + across;
    out[at] = 0.25f * (in[at - 1] + in[at + 1] + in[at - pitch] + in[at + pitch]);
}
// A thread walks up a column of the volume, and keeps its neighbours below and above.
__global__ void heat_march(const float *__restrict__ in, float *__restrict__ out, int pitch, int depth) {
    int plane = pitch * pitch;
    int at = plane + (blockIdx.y * 4 + threadIdx.y + 1) * pitch + blockIdx.x * 32 + threadIdx.x + 1;
    float below = in[at - plane], here = in[at];
    for (int z = 0; z < depth; z++, at += plane) {
        float above = in[at + plane];
        out[at] = below + above + in[at - 1] + in[at + 1] + in[at - pitch] + in[at + pitch] - 6 * here;
        below = here, here = above;
    }
}
// The constant cache serves one address at a time.
__global__ void lookup_constant(const int *key, float *out) { out[thread_index()] = weights[key[thread_index()]]; }
__global__ void lookup_global(const int *key, const float *w, float *out) { out[thread_index()] = w[key[thread_index()]]; }

int main() {
    const int n = 1 << 21, side = 2048, pitch = side + 2, cells = pitch * pitch;
    float *in = random_buffer<float>(cells, 1), *out = zero_buffer<float>(cells), table[256];
    for (int i = 0; i < 256; i++) table[i] = i % 5;
    cudaMemcpyToSymbol(weights, table, sizeof table);
    float *w = upload(std::vector<float>(table, table + 256));
    taps_global<<<n / 256, 256>>>(in, w, out); digest("global", out, n);
    taps_shared<<<n / 256, 256>>>(in, out); digest("shared", out, n);
    dim3 grid(side / 32, side / 8), block(32, 8);
    jacobi<false><<<grid, block>>>(in, out, pitch); digest("across", out, cells);
    jacobi<true><<<grid, block>>>(in, out, pitch); digest("down", out, cells);
    heat_march<<<dim3(8, 64), dim3(32, 4)>>>(in, out, 258, 56); digest("march", out, cells);
    int *key = random_buffer<int>(n / 2, 2, 251);
    lookup_constant<<<n / 512, 256>>>(key, out); digest("constant", out, n / 2);
    lookup_global<<<n / 512, 256>>>(key, w, out); digest("cached", out, n / 2);
}
