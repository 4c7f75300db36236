// expect: staged
// cudaMemcpyPeer works without peer access, but by way of the host.
#include <cstdio>
#include <cstdlib>

void check(cudaError_t status)
{
    if (status != cudaSuccess) {
        fprintf(stderr, "CUDA: %s\n", cudaGetErrorString(status));
        exit(1);
    }
}

void hand_over(float *to, int to_gpu, const float *from, int from_gpu, int n)
{
    check(cudaMemcpyPeer(to, to_gpu, from, from_gpu, n * sizeof(float)));
}
