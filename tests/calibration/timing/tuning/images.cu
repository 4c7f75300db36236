// Filters over pictures, and counting what is in them.
#include "tests/calibration/timing/helpers.cuh"

constexpr int WIDTH = 1280, HEIGHT = 720;
__constant__ float blur_weights[5][5];

__device__ int pixel_x() { return blockIdx.x * 16 + threadIdx.x; }
__device__ int pixel_y() { return blockIdx.y * 16 + threadIdx.y; }
__device__ int clamped(int x, int y) { return min(max(y, 0), HEIGHT - 1) * WIDTH + min(max(x, 0), WIDTH - 1); }

__global__ void blur_clamped(const float *in, float *out) {
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += blur_weights[dy][dx] * in[clamped(pixel_x() + dx - 2, pixel_y() + dy - 2)];
    out[pixel_y() * WIDTH + pixel_x()] = sum;
}
__global__ void blur_halo(const float *in, float *out) {
    __shared__ float tile[20][20];
    for (int i = threadIdx.y * 16 + threadIdx.x; i < 400; i += 256)
        tile[i / 20][i % 20] = in[clamped(blockIdx.x * 16 + i % 20 - 2, blockIdx.y * 16 + i / 20 - 2)];
    __syncthreads();
    float sum = 0;
    for (int dy = 0; dy < 5; dy++)
        for (int dx = 0; dx < 5; dx++) sum += blur_weights[dy][dx] * tile[threadIdx.y + dy][threadIdx.x + dx];
    out[pixel_y() * WIDTH + pixel_x()] = sum;
}
__global__ void life(const unsigned char *in, unsigned char *out, int side) {
    int x = pixel_x(), y = pixel_y(), around = -in[y * side + x];
    for (int dy = -1; dy <= 1; dy++)
        for (int dx = -1; dx <= 1; dx++) around += in[(y + dy + side) % side * side + (x + dx + side) % side];
    out[y * side + x] = around == 3 || (around == 2 && in[y * side + x]);
}
__global__ void brightest(const float *in, int *top) { atomicMax(top, int(in[pixel_y() * WIDTH + pixel_x()])); }
// Neighbouring pixels share a patch, and so an address.
__global__ void patch_sums(const float *in, float *sums) {
    atomicAdd(&sums[pixel_y() / 40 * (WIDTH / 40) + pixel_x() / 40], in[pixel_y() * WIDTH + pixel_x()]);
}
// Each pixel adds to the places of its 3 x 3 neighbours.
__global__ void splat(const float *in, float *out) {
    float value = in[pixel_y() * WIDTH + pixel_x()];
    for (int j = 0; j < 9; j++) atomicAdd(&out[clamped(pixel_x() + j % 3 - 1, pixel_y() + j / 3 - 1)], value);
}
template <int COPIES> __global__ void tones(const uchar4 *in, unsigned *bins, int fours) {
    __shared__ unsigned mine[256][COPIES];
    for (int copy = 0; copy < COPIES; copy++) mine[threadIdx.x][copy] = 0;
    __syncthreads();
    for (int i = thread_index(); i < fours; i += thread_count()) {
        uchar4 four = in[i];
        int each[] = {four.x, four.y, four.z, four.w};
        for (int tone : each) atomicAdd(&mine[tone][threadIdx.x % COPIES], 1);
    }
    __syncthreads();
    unsigned sum = 0;
    for (int copy = 0; copy < COPIES; copy++) sum += mine[threadIdx.x][copy];
    atomicAdd(&bins[threadIdx.x], sum);
}

int main() {
    const int n = WIDTH * HEIGHT, side = 1200, bytes = 6 << 20;
    float *in = random_buffer<float>(n, 1, 251), *out = zero_buffer<float>(n), weights[25];
    for (int i = 0; i < 25; i++) weights[i] = 1 + i % 3;
    cudaMemcpyToSymbol(blur_weights, weights, sizeof weights);
    dim3 grid(WIDTH / 16, HEIGHT / 16), block(16, 16);
    blur_clamped<<<grid, block>>>(in, out); digest("clamped", out, n);
    blur_halo<<<grid, block>>>(in, out); digest("halo", out, n);
    splat<<<grid, block>>>(in, out); digest("splat", out, n);
    auto *cells = random_buffer<unsigned char>(side * side, 2, 2), *next = zero_buffer<unsigned char>(side * side);
    life<<<dim3(side / 16, side / 16), block>>>(cells, next, side); digest("life", next, side * side);
    int *top = zero_buffer<int>(1);
    brightest<<<grid, block>>>(in, top); digest("brightest", top, 1);
    float *sums = zero_buffer<float>(n / 1600);
    patch_sums<<<dim3(WIDTH / 16, 15), block>>>(in, sums); digest("patches", sums, n / 1600);
    uchar4 *picture = (uchar4 *)random_buffer<unsigned char>(bytes, 3, 255);
    unsigned *bins = zero_buffer<unsigned>(256);
    tones<1><<<SMS * 3, 256>>>(picture, bins, bytes / 4); digest("tones", bins, 256);
    tones<32><<<SMS * 3, 256>>>(picture, bins, bytes / 4); digest("tones_by_lane", bins, 256);
}
