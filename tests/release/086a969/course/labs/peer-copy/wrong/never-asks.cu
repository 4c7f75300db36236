// expect: exited
// GeForce cards have no peer access, and there the call fails.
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
    check(cudaSetDevice(from_gpu));
    check(cudaDeviceEnablePeerAccess(to_gpu, 0));
    check(cudaMemcpyPeer(to, to_gpu, from, from_gpu, n * sizeof(float)));
}
