// The transpose and sum ladders.
#include "tests/calibration/timing/helpers.cuh"

namespace strided {
#include "labs/transpose/starter.cu"
}
namespace padded {
#include "labs/transpose/solution.cu"
}
namespace wide {
#include "labs/transpose/beyond/wide-tiles.cu"
}
namespace atomics {
#include "labs/tree-reduction/starter.cu"
}
namespace tree {
#include "labs/tree-reduction/solution.cu"
}
namespace shuffles {
#include "labs/shuffle-reduction/solution.cu"
}
namespace in_flight {
#include "labs/shuffle-reduction/beyond/wide-loads.cu"
}

// The two rungs that the labs keep as wrong answers.
__global__ void transpose_unpadded(const float *in, float *out, int rows, int cols) {
    __shared__ float tile[32][32];
    int top = blockIdx.y * 32, left = blockIdx.x * 32, x = threadIdx.x;
    for (int y = threadIdx.y; y < 32; y += 8)
        if (top + y < rows && left + x < cols) tile[y][x] = in[(top + y) * cols + left + x];
    __syncthreads();
    for (int y = threadIdx.y; y < 32; y += 8)
        if (left + y < cols && top + x < rows) out[(left + y) * rows + top + x] = tile[x][y];
}
__global__ void sum_every_other_thread(const float *x, float *total, int n) {
    __shared__ float part[1024];
    int t = threadIdx.x, i = thread_index();
    part[t] = i < n ? x[i] : 0;
    for (int gap = 1; gap < 1024; gap *= 2) {
        __syncthreads();
        if (t % (2 * gap) == 0) part[t] += part[t + gap];
    }
    if (t == 0) atomicAdd(total, part[0]);
}

int main() {
    const int side = 2560, n = side * side, few = 1 << 16, many = 1 << 22;
    float *in = random_buffer<float>(n, 1, 3), *out = zero_buffer<float>(n), *total = zero_buffer<float>(6);
    dim3 tiles(side / 32, side / 32), block(32, 8);
    strided::transpose<<<tiles, block>>>(in, out, side, side); digest("strided", out, n);
    transpose_unpadded<<<tiles, block>>>(in, out, side, side); digest("unpadded", out, n);
    padded::transpose<<<tiles, block>>>(in, out, side, side); digest("padded", out, n);
    wide::transpose<<<dim3(side / 64, side / 64), dim3(16, 32)>>>(in, out, side, side); digest("wide", out, n);

    atomics::sum<<<few / 1024, 1024>>>(in, total, few); digest("atomics", total, 1);
    tree::sum<<<few / 1024, 1024>>>(in, total + 1, few); digest("small_tree", total + 1, 1);
    sum_every_other_thread<<<many / 1024, 1024>>>(in, total + 2, many); digest("divergent", total + 2, 1);
    tree::sum<<<many / 1024, 1024>>>(in, total + 3, many); digest("tree", total + 3, 1);
    shuffles::sum<<<many / 1024, 1024>>>(in, total + 4, many); digest("shuffles", total + 4, 1);
    in_flight::sum<<<many / 4096, in_flight::THREADS>>>(in, total + 5, many); digest("in_flight", total + 5, 1);
}
