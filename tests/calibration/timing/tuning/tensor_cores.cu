// One FP16 product on the Tensor Cores: by WMMA, by mma, and by wgmma with a ring of TMA stages.
#include "tests/calibration/timing/helpers.cuh"
#include "tests/calibration/timing/tensor_map.cuh"
#include <mma.h>

#include "labs/tma-wgmma/solution.cu" // for its wrappers of mbarrier, TMA and wgmma

namespace wmma = nvcuda::wmma;

// 128 threads copy 64 rows of 64 halves.
template <int PITCH> __device__ void stage(half (&tile)[64][PITCH], const half *from, int k) {
    for (int row = threadIdx.x / 8; row < 64; row += 16)
        *(uint4 *)&tile[row][threadIdx.x % 8 * 8] = *(const uint4 *)&from[row * k + threadIdx.x % 8 * 8];
}

// Each of four warps makes 16 x 64 results.
template <int PAD> __global__ void wmma_staged(const half *a, const half *bt, float *c, int n, int k) {
    __shared__ __align__(32) half left[64][64 + PAD], right[64][64 + PAD];
    int top = threadIdx.x / 32 * 16;
    wmma::fragment<wmma::accumulator, 16, 16, 16, float> sums[4];
    for (auto &sum : sums) wmma::fill_fragment(sum, 0);
    for (int first = 0; first < k; first += 64) {
        stage(left, a + blockIdx.y * 64 * k + first, k), stage(right, bt + blockIdx.x * 64 * k + first, k);
        __syncthreads();
        for (int d = 0; d < 64; d += 16) {
            wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> u;
            wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> v;
            wmma::load_matrix_sync(u, &left[top][d], 64 + PAD);
#pragma unroll
            for (int j = 0; j < 4; j++) {
                wmma::load_matrix_sync(v, &right[16 * j][d], 64 + PAD);
                wmma::mma_sync(sums[j], u, v, sums[j]);
            }
        }
        __syncthreads();
    }
#pragma unroll
    for (int j = 0; j < 4; j++)
        wmma::store_matrix_sync(&c[(blockIdx.y * 64 + top) * n + blockIdx.x * 64 + 16 * j], sums[j], n, wmma::mem_row_major);
}

__device__ void load_matrices(unsigned (&r)[4], const half *row) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0,%1,%2,%3}, [%4];"
                 : "=r"(r[0]), "=r"(r[1]), "=r"(r[2]), "=r"(r[3]) : "r"(shared_address(row)) : "memory");
}
__device__ void mma(float (&c)[4], const unsigned (&a)[4], unsigned b0, unsigned b1) {
    asm volatile("mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32 {%0,%1,%2,%3}, {%4,%5,%6,%7}, {%8,%9}, {%0,%1,%2,%3};"
                 : "+f"(c[0]), "+f"(c[1]), "+f"(c[2]), "+f"(c[3])
                 : "r"(a[0]), "r"(a[1]), "r"(a[2]), "r"(a[3]), "r"(b0), "r"(b1));
}
// Each of four warps makes 32 x 32 results.
__global__ void mma_quarters(const half *a, const half *bt, float *c, int n, int k) {
    __shared__ __align__(16) half left[64][72], right[64][72];
    int lane = threadIdx.x % 32, top = threadIdx.x / 64 * 32, side = threadIdx.x / 32 % 2 * 32;
    float sums[2][4][4] = {};
    for (int first = 0; first < k; first += 64) {
        stage(left, a + blockIdx.y * 64 * k + first, k), stage(right, bt + blockIdx.x * 64 * k + first, k);
        __syncthreads();
#pragma unroll
        for (int d = 0; d < 64; d += 16) {
            unsigned u[2][4], v[2][4];
            for (int i = 0; i < 2; i++) {
                load_matrices(u[i], &left[top + 16 * i + lane % 16][d + lane / 16 * 8]);
                load_matrices(v[i], &right[side + 16 * i + lane % 16][d + lane / 16 * 8]);
            }
            for (int i = 0; i < 2; i++)
                for (int j = 0; j < 4; j++) mma(sums[i][j], u[i], v[j / 2][j % 2], v[j / 2][j % 2 + 2]);
        }
        __syncthreads();
    }
    c += (blockIdx.y * 64 + top + lane / 4) * n + blockIdx.x * 64 + side + lane % 4 * 2;
    for (int i = 0; i < 4; i++)
        for (int j = 0; j < 4; j++) *(float2 *)&c[8 * i * n + 8 * j] = {sums[i / 2][j][i % 2 * 2], sums[i / 2][j][i % 2 * 2 + 1]};
}

// One warpgroup makes 64 x 128 results, and refills each stage as soon as it has used it.
struct Stage { half a[64][DEPTH], bt[128][DEPTH]; };
template <int STAGES> struct Ring { Stage stages[STAGES]; Barrier landed[STAGES]; };

template <int STAGES> __global__ void __launch_bounds__(128)
wgmma_ring(const __grid_constant__ CUtensorMap a, const __grid_constant__ CUtensorMap bt, float *c, int n, int k) {
    extern __shared__ __align__(1024) unsigned char memory[];
    Ring<STAGES> &ring = *(Ring<STAGES> *)memory;
    int steps = k / DEPTH;
    auto fetch = [&](int step) {
        if (threadIdx.x != 0 || step >= steps) return;
        int slot = step % STAGES;
        barrier_expect(&ring.landed[slot], sizeof(Stage));
        tma_load(ring.stages[slot].a, &a, blockIdx.y * 64, step * DEPTH, &ring.landed[slot]);
        tma_load(ring.stages[slot].bt, &bt, blockIdx.x * 128, step * DEPTH, &ring.landed[slot]);
    };
    if (threadIdx.x == 0)
        for (Barrier &barrier : ring.landed) barrier_init(&barrier, 1);
    __syncthreads();

    Sums sums = {};
    for (int step = 0; step < STAGES; step++) fetch(step);
    for (int step = 0; step < steps; step++) {
        Stage &tiles = ring.stages[step % STAGES];
        barrier_wait(&ring.landed[step % STAGES], step / STAGES);
        wgmma_fence();
        for (int d = 0; d < DEPTH; d += 16) wgmma(sums, &tiles.a[0][d], &tiles.bt[0][d]);
        wgmma_commit();
        wgmma_wait<0>();
        __syncthreads();
        fetch(step + STAGES);
    }
    c += (blockIdx.y * 64 + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4) * n + blockIdx.x * 128 + threadIdx.x % 4 * 2;
#pragma unroll
    for (int i = 0; i < 32; i++) *(float2 *)&c[i % 2 * 8 * n + i / 2 * 8] = {sums[2 * i], sums[2 * i + 1]};
}

// Copies a box of 128 x 64 halves by TMA, and sums it.
__global__ void box_sums(const __grid_constant__ CUtensorMap matrix, float *sums) {
    __shared__ __align__(1024) half2 box[128 * 32];
    __shared__ Barrier landed;
    if (threadIdx.x == 0) barrier_init(&landed, 1);
    __syncthreads();
    if (threadIdx.x == 0) {
        barrier_expect(&landed, sizeof box);
        tma_load(box, &matrix, blockIdx.y * 128, blockIdx.x * 64, &landed);
    }
    barrier_wait(&landed, 0);
    float sum = 0;
    for (int i = threadIdx.x; i < 128 * 32; i += 128) sum += __low2float(box[i]) + __high2float(box[i]);
    sum = warp_sum(sum);
    if (threadIdx.x % 32 == 0) atomicAdd(&sums[blockIdx.y * gridDim.x + blockIdx.x], sum);
}

int main() {
    const int m = 1280, n = 1536, k = 1792, tall = 6400;
    half *a = random_buffer<half>(tall * k, 1, 3), *bt = random_buffer<half>(n * k, 2, 3);
    float *c = zero_buffer<float>(m * n);
    dim3 squares(n / 64, m / 64), wide(n / 128, m / 64);
    wmma_staged<0><<<squares, 128>>>(a, bt, c, n, k); digest("wmma", c, m * n);
    wmma_staged<8><<<squares, 128>>>(a, bt, c, n, k); digest("wmma_padded", c, m * n);
    mma_quarters<<<squares, 128>>>(a, bt, c, n, k); digest("mma", c, m * n);
    CUtensorMap a_map = tensor_map(a, m, k, 64), bt_map = tensor_map(bt, n, k, 128);
    wgmma_ring<1><<<wide, 128, sizeof(Ring<1>)>>>(a_map, bt_map, c, n, k); digest("ring_1", c, m * n);
    int shared = allow_shared(wgmma_ring<4>, sizeof(Ring<4>));
    wgmma_ring<4><<<wide, 128, shared>>>(a_map, bt_map, c, n, k); digest("ring_4", c, m * n);
    dim3 boxes(k / 64, tall / 128);
    box_sums<<<boxes, 128>>>(tensor_map(a, tall, k, 128), c); digest("boxes", c, boxes.x * boxes.y);
}
