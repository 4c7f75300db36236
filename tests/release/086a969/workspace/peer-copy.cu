#include <cstdio>
#include <cstdlib>

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

// Copies n floats from the memory of one GPU to that of another.
void hand_over(float *to, int to_gpu, const float *from, int from_gpu, int n)
{
    // TODO: go straight from GPU to GPU, on machines that allow it.
    size_t bytes = n * sizeof(float);
    float *host;
    check(cudaMallocHost(&host, bytes));

    check(cudaSetDevice(from_gpu));
    check(cudaMemcpy(host, from, bytes, cudaMemcpyDeviceToHost));
    check(cudaSetDevice(to_gpu));
    check(cudaMemcpy(to, host, bytes, cudaMemcpyHostToDevice));

    check(cudaFreeHost(host));
}
