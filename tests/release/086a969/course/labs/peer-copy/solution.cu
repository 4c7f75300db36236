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
    // A real program opens its routes once, at the start: asking twice is an error.
    int possible;
    check(cudaDeviceCanAccessPeer(&possible, from_gpu, to_gpu));
    check(cudaSetDevice(from_gpu)); // access is granted to the current device
    if (possible)
        check(cudaDeviceEnablePeerAccess(to_gpu, 0));

    // The same call serves both kinds of machine. Without peer access it goes through the host.
    check(cudaMemcpyPeer(to, to_gpu, from, from_gpu, n * sizeof(float)));
}
