// expect: missing-wait
// __syncthreads() waits for threads, not for the copy engine.
#include <cuda.h>

constexpr int TILE = 64;
using Barrier = unsigned long long;

__device__ unsigned shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

__device__ void barrier_init(Barrier *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :: "r"(shared_address(barrier)), "r"(arrivals) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

__device__ void barrier_expect(Barrier *barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :: "r"(shared_address(barrier)), "r"(bytes) : "memory");
}

__device__ void barrier_wait(Barrier *barrier, int phase)
{
    int ended = 0;
    while (!ended)
        asm volatile("{ .reg .pred p;"
                     "mbarrier.try_wait.parity.shared::cta.b64 p, [%1], %2;"
                     "selp.b32 %0, 1, 0, p; }"
                     : "=r"(ended)
                     : "r"(shared_address(barrier)), "r"(phase & 1)
                     : "memory");
}

__device__ void tma_load(void *tile, const CUtensorMap *map, int top, int left,
                         Barrier *barrier)
{
    asm volatile("cp.async.bulk.tensor.2d.shared::cluster.global"
                 ".mbarrier::complete_tx::bytes [%0], [%1, {%2, %3}], [%4];"
                 :: "r"(shared_address(tile)), "l"(map), "r"(left), "r"(top),
                    "r"(shared_address(barrier)) : "memory");
}

__global__ void shrink(const __grid_constant__ CUtensorMap image, float *out,
                       int rows, int cols)
{
    __shared__ __align__(128) float tile[TILE][TILE];
    __shared__ Barrier landed;
    int top = blockIdx.y * TILE, left = blockIdx.x * TILE;

    if (threadIdx.x == 0 && threadIdx.y == 0) {
        barrier_init(&landed, 1);
        barrier_expect(&landed, sizeof tile);
        tma_load(tile, &image, top, left, &landed);
    }
    __syncthreads();

    for (int y = 2 * threadIdx.y; y < TILE; y += 2 * blockDim.y) {
        int x = 2 * threadIdx.x;
        float2 above = *(float2 *)&tile[y][x];
        float2 below = *(float2 *)&tile[y + 1][x];
        int row = (top + y) / 2, col = (left + x) / 2;
        if (row < rows && col < cols)
            out[row * cols + col] = (above.x + above.y + below.x + below.y) / 4;
    }
}
