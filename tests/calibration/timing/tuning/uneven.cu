// Work that is uneven between lanes, between blocks, and between waves.
#include "tests/calibration/timing/helpers.cuh"

__global__ void mandelbrot(int *out, int side, int limit) {
    int x = blockIdx.x * blockDim.x + threadIdx.x, y = blockIdx.y * blockDim.y + threadIdx.y, step = 0;
    float cr = 3.f * x / side - 2, ci = 3.f * y / side - 1.5f, re = 0, im = 0;
    for (; step < limit && re * re + im * im < 4; step++) {
        float next = re * re - im * im + cr;
        im = 2 * re * im + ci, re = next;
    }
    out[y * side + x] = step;
}
// Threads go four ways, in groups of GROUP.
template <int GROUP> __global__ void four_ways(int *out, int steps) {
    unsigned value = thread_index();
    switch (threadIdx.x / GROUP % 4) {
    case 0: for (int s = 0; s < steps; s++) value = value * value + 1; break;
    case 1: for (int s = 0; s < steps; s++) value ^= value * 9 + s; break;
    case 2: for (int s = 0; s < steps; s++) value += value >> 3 ^ s; break;
    default: for (int s = 0; s < steps; s++) value = (value | 5) * value; break;
    }
    out[thread_index()] = value;
}
__global__ void count_inversions(const int *keys, int *out) {
    int i = thread_index(), key = keys[i], count = 0;
    for (int j = 0; j < i; j++) count += keys[j] > key;
    out[i] = count;
}
// An SM holds two of these blocks, so one block past 2 * SMS costs a wave.
__global__ void __launch_bounds__(1024) equal_blocks(int *out, int steps) {
    unsigned value = thread_index();
    for (int s = 0; s < steps; s++) value = value * value + s;
    out[thread_index()] = value;
}

int main() {
    const int side = 640, n = SMS * 4 * 256, keys = 6144;
    int *out = zero_buffer<int>(side * side);
    mandelbrot<<<dim3(side / 16, side / 16), dim3(16, 16)>>>(out, side, 256); digest("squares", out, side * side);
    mandelbrot<<<dim3(1, 256), dim3(256, 1)>>>(out, 256, 1000); digest("deep_rows", out, 256 * 256);
    four_ways<1><<<SMS * 4, 256>>>(out, 384); digest("lanes", out, n);
    four_ways<32><<<SMS * 4, 256>>>(out, 384); digest("warps", out, n);
    count_inversions<<<keys / 128, 128>>>(random_buffer<int>(keys, 1, 9973), out); digest("triangle", out, keys);
    equal_blocks<<<2 * SMS, 1024>>>(out, 640); digest("whole_wave", out, 2 * n);
    equal_blocks<<<2 * SMS + 1, 1024>>>(out, 640); digest("tail", out, 2 * n);
}
