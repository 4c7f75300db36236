// The FP32 product ladder: the lower rungs on small matrices, the upper on larger ones.
#include "tests/calibration/timing/helpers.cuh"

namespace untiled {
#include "labs/tiled-matmul/starter.cu"
}
namespace tiled {
#include "labs/tiled-matmul/solution.cu"
}
namespace registers {
#include "labs/register-tiling/solution.cu"
}
namespace vectors {
#include "labs/register-tiling/beyond/1-wide-loads.cu"
}
namespace pipeline {
#include "labs/register-tiling/beyond/2-pipeline.cu"
}
namespace stream_k {
#include "labs/register-tiling/beyond/3-stream-k.cu"
}

void run_register_rungs(const float *a, const float *b, float *c, int m, int n, int k) {
    dim3 tiles(n / 128, m / 128), wide_tiles(n / pipeline::TILE_COLS, m / pipeline::TILE_ROWS);
    registers::matmul<<<tiles, dim3(16, 16)>>>(a, b, c, m, n, k); digest("registers", c, m * n);
    vectors::matmul<<<tiles, vectors::THREADS>>>(a, b, c, m, n, k); digest("vectors", c, m * n);
    int shared = allow_shared(pipeline::matmul, pipeline::STAGES * sizeof(pipeline::Stage));
    pipeline::matmul<<<wide_tiles, pipeline::THREADS, shared>>>(a, b, c, m, n, k);
    digest("pipeline", c, m * n);
}

int main() {
    const int small = 512, m = 2304, n = 2048, k = 192;
    float *a = random_buffer<float>(m * k, 1), *b = random_buffer<float>(k * n, 2), *c = zero_buffer<float>(m * n);
    dim3 tiles(small / 32, small / 32), block(32, 32);
    untiled::matmul<<<tiles, block>>>(a, b, c, small, small, small); digest("untiled", c, small * small);
    tiled::matmul<<<tiles, block>>>(a, b, c, small, small, small); digest("tiled", c, small * small);
    run_register_rungs(a, b, c, small, small, small);

    // 144 wide tiles leave most SMs idle in the second round, which is what stream-K is for.
    run_register_rungs(a, b, c, m, n, k);
    int shared = allow_shared(stream_k::matmul, stream_k::STAGES * sizeof(stream_k::Stage));
    stream_k::matmul<<<SMS, stream_k::THREADS, shared>>>(a, b, c, m, n, k); digest("stream_k", c, m * n);
}
