// A copy is given a count of elements, not of bytes.
// expect: uninitialized
#include <cstdio>
#include <cstdlib>

__global__ void saxpy(float a, const float *x, float *y, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        y[i] = a * x[i] + y[i];
}

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// Sets y[i] = a * x[i] + y[i]. Both arrays are in host memory.
void saxpy_on_gpu(float a, const float *x, float *y, int n)
{
    size_t bytes = n * sizeof(float);
    float *device_x, *device_y;
    check(cudaMalloc(&device_x, bytes));
    check(cudaMalloc(&device_y, bytes));
    check(cudaMemcpy(device_x, x, n, cudaMemcpyHostToDevice));
    check(cudaMemcpy(device_y, y, bytes, cudaMemcpyHostToDevice));

    const int threads = 256;
    saxpy<<<(n + threads - 1) / threads, threads>>>(a, device_x, device_y, n);
    check(cudaGetLastError());

    check(cudaMemcpy(y, device_y, bytes, cudaMemcpyDeviceToHost));
    check(cudaFree(device_x));
    check(cudaFree(device_y));
}
