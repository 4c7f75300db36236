// The FP16 product ladder. The slow rungs get small matrices, and each size has rungs to compare.
#include "tests/calibration/timing/helpers.cuh"
#include "tests/calibration/timing/tensor_map.cuh"
#include <mma.h>

namespace cuda_cores {
#include "labs/wmma-fp16/starter.cu"
}
namespace warp_tiles {
#include "labs/wmma-fp16/solution.cu"
}
namespace shared_tiles {
#include "labs/mma-ldmatrix/solution.cu"
}
namespace async_copies {
#include "labs/async-copy/solution.cu"
}
namespace warpgroups {
#include "labs/tma-wgmma/solution.cu"
}
namespace producer {
#include "labs/tma-wgmma/beyond/1-producer.cu"
}
namespace persistent {
#include "labs/tma-wgmma/beyond/2-persistent.cu"
}

void run_upper_rungs(half *a, half *bt, float *c, int n, int k) {
    dim3 tiles(n / 128, n / 128), wide_tiles(n / 256, n / 128);
    shared_tiles::matmul<<<tiles, 128>>>(a, bt, c, n, n, k); digest("shared_tiles", c, n * n);
    async_copies::matmul<<<tiles, 128>>>(a, bt, c, n, n, k); digest("async_copies", c, n * n);

    CUtensorMap a_map = tensor_map(a, n, k, 128), wide_map = tensor_map(bt, n, k, 256);
    warpgroups::matmul<<<tiles, 256>>>(a_map, tensor_map(bt, n, k, 128), c, n, n, k);
    digest("warpgroups", c, n * n);

    int shared = allow_shared(producer::matmul, sizeof(producer::Shared));
    producer::matmul<<<wide_tiles, producer::THREADS, shared>>>(a_map, wide_map, c, n, n, k);
    digest("producer", c, n * n);

    // Two tiles a block where there are few, so that the blocks do persist.
    int blocks = n < 2048 ? wide_tiles.x * wide_tiles.y / 2 : 128;
    half *rounded = (half *)c;
    shared = allow_shared(persistent::matmul, sizeof(persistent::Shared));
    persistent::matmul<<<blocks, persistent::THREADS, shared>>>(a_map, wide_map, tensor_map(rounded, n, n, 16), n, n, k);
    digest("persistent", rounded, n * n);
}

int main() {
    const int small = 384, medium = 1024, large = 2048;
    half *a = random_buffer<half>(large * medium, 1, 3), *bt = random_buffer<half>(large * medium, 2, 3);
    float *c = zero_buffer<float>(large * large);
    cuda_cores::matmul<<<dim3(small / 32, small / 32), 128>>>(a, bt, c, small, small, small);
    digest("cuda_cores", c, small * small);
    for (int n : {small, medium}) {
        warp_tiles::matmul<<<dim3(n / 32, n / 32), 128>>>(a, bt, c, n, n, n);
        digest("warp_tiles", c, n * n);
    }
    run_upper_rungs(a, bt, c, medium, medium);
    run_upper_rungs(a, bt, c, large, medium);
}
