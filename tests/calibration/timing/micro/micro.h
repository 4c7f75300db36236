// Each launch of these programs isolates one cost of the hardware, and prints one line: what it
// does, and how many times. The time model's constants are cycles per time.
#pragma once
#include <cstdio>
#include <cstdlib>
#include <vector>

constexpr int SMS = 132;

template <class... Values> void done(long times, const char *format, Values... values) {
    cudaError_t error = cudaGetLastError();
    if (!error) error = cudaDeviceSynchronize();
    printf(format, values...);
    printf(" x %ld\n", times);
    if (error) {
        printf("%s\n", cudaGetErrorName(error));
        exit(1);
    }
}

template <class T = unsigned> T *zeros(size_t bytes) {
    T *device;
    cudaMalloc(&device, bytes);
    cudaMemset(device, 0, bytes);
    return device;
}

__device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

#define REPEAT(i, count) _Pragma("unroll") for (int i = 0; i < (count); i++)
#define ROUNDS(i, count) _Pragma("unroll 1") for (int i = 0; i < (count); i++)
