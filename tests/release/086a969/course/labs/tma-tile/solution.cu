// Halves an image: each pixel of out is the mean of 2 x 2 pixels of the
// input, where pixels past its edge count as zero. out is rows x cols.
// A block of 32 x 8 threads reads one tile of 64 x 64 input pixels.
#include <cuda.h>

constexpr int TILE = 64;
using Barrier = unsigned long long; // an mbarrier, in shared memory

__device__ unsigned shared_address(const void *pointer)
{
    return __cvta_generic_to_shared(pointer);
}

// A phase of the barrier ends when it has seen this many arrivals, and every
// byte that they announced. The fence shows it to the copy engine.
__device__ void barrier_init(Barrier *barrier, int arrivals)
{
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;"
                 :: "r"(shared_address(barrier)), "r"(arrivals) : "memory");
    asm volatile("fence.proxy.async.shared::cta;" ::: "memory");
}

// Arrives, and announces bytes that are still to land.
__device__ void barrier_expect(Barrier *barrier, int bytes)
{
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;"
                 :: "r"(shared_address(barrier)), "r"(bytes) : "memory");
}

// Waits for the end of a phase. They count from 0; only the parity is kept.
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

// Starts copying the tile whose corner is (top, left), with zeros past the
// matrix's edges. The barrier counts the bytes as they land.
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

    // One thread asks for the whole tile. The zeros past the edge count as
    // bytes too, so every block expects the same number.
    if (threadIdx.x == 0 && threadIdx.y == 0) {
        barrier_init(&landed, 1);
        barrier_expect(&landed, sizeof tile);
        tma_load(tile, &image, top, left, &landed);
    }
    __syncthreads(); // nobody may wait on the barrier before it exists
    barrier_wait(&landed, 0);

    for (int y = 2 * threadIdx.y; y < TILE; y += 2 * blockDim.y) {
        int x = 2 * threadIdx.x;
        float2 above = *(float2 *)&tile[y][x];
        float2 below = *(float2 *)&tile[y + 1][x];
        int row = (top + y) / 2, col = (left + x) / 2;
        if (row < rows && col < cols)
            out[row * cols + col] = (above.x + above.y + below.x + below.y) / 4;
    }
}
