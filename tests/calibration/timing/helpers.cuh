// What the programs of tuning/ and aside/ share, beyond given/case.h.
#pragma once
#include "case.h"

constexpr int SMS = 132; // of an H100

__device__ inline int thread_index() { return blockIdx.x * blockDim.x + threadIdx.x; }
__device__ inline int thread_count() { return gridDim.x * blockDim.x; }

// Every lane gets the sum.
template <class T> __device__ T warp_sum(T value) {
    for (int d = 16; d; d /= 2) value += __shfl_xor_sync(~0u, value, d);
    return value;
}

__host__ __device__ inline unsigned scramble(unsigned x) {
    x = (x ^ x >> 16) * 0x7feb352du;
    x = (x ^ x >> 15) * 0x846ca68bu;
    return x ^ x >> 16;
}

// A device buffer whose element i is element(i).
template <class T, class Element> T *buffer_of(size_t count, Element element) {
    std::vector<T> host(count);
    for (size_t i = 0; i < count; i++) host[i] = element(unsigned(i));
    return upload(host);
}

// Lets a kernel have more than 48 KB of shared memory, and returns `bytes`.
template <class Kernel> int allow_shared(Kernel kernel, int bytes) {
    cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize, bytes);
    return bytes;
}
