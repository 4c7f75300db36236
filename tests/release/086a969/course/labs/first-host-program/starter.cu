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
    // TODO: allocate device memory, copy in, launch saxpy, copy back and free.
}

int main()
{
    float x[] = {1, 2, 3}, y[] = {10, 20, 30};
    saxpy_on_gpu(2, x, y, 3);
    printf("%g %g %g (expected 12 24 36)\n", y[0], y[1], y[2]);
}
