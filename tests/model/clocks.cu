// Kernels that time themselves, wait for the clock, sleep, and draw their work from a counter.
#include <cstdio>

__global__ void time_conflicts(int stride, long long *cycles) {
    __shared__ volatile int words[1024];
    for (int i = threadIdx.x; i < 1024; i += 32) words[i] = 0;
    __syncwarp();
    int at = threadIdx.x * stride;
    long long start = clock64();
    for (int i = 0; i < 256; i++) at += words[at];
    if (at == 0) *cycles = clock64() - start;
}

__global__ void wait_for_clock(long long cycles) {
    for (long long start = clock64(); clock64() - start < cycles;) {}
}

__global__ void nap() {
    for (int i = 0; i < 10; i++) __nanosleep(20000);
}

__device__ float churn(float v) {
    for (int i = 0; i < 200; i++) v = v * v + 0.25f;
    return v;
}

__global__ void dealt(float *out, int items) {
    for (int item = blockIdx.x; item < items; item += gridDim.x) out[item * 128 + threadIdx.x] = churn(item + threadIdx.x);
}

__global__ void drawn(float *out, int items, int *next) {
    __shared__ int item;
    for (;;) {
        __syncthreads();
        if (threadIdx.x == 0) item = atomicAdd(next, 1);
        __syncthreads();
        if (item >= items) return;
        out[item * 128 + threadIdx.x] = churn(item + threadIdx.x);
    }
}

int main() {
    long long *cycles;
    cudaMallocManaged(&cycles, sizeof *cycles);
    for (int stride : {1, 32}) {
        time_conflicts<<<1, 32>>>(stride, cycles);
        cudaDeviceSynchronize();
        printf("%lld\n", *cycles / 256);
    }
    wait_for_clock<<<1, 32>>>(1980000);
    nap<<<1, 32>>>();
    float *out;
    int *next;
    cudaMalloc(&out, 8192 * 128 * sizeof(float));
    cudaMalloc(&next, sizeof(int));
    cudaMemset(next, 0, sizeof(int));
    dealt<<<528, 128>>>(out, 8192);
    drawn<<<528, 128>>>(out, 8192, next);
    cudaFree(out), cudaFree(next), cudaFree(cycles);
}
