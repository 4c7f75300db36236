// expect: wrong-output
// Every row and column has its own scale.
#include <mma.h>
using namespace nvcuda::wmma;

constexpr int TILE = 16;

__global__ void matmul(const signed char *a, const signed char *bt,
                       const float *a_scale, const float *b_scale, float *c,
                       int m, int n, int k)
{
    int warp = threadIdx.x / 32, lane = threadIdx.x % 32;
    int top = (2 * blockIdx.y + warp / 2) * TILE;
    int left = (2 * blockIdx.x + warp % 2) * TILE;
    if (top >= m || left >= n)
        return;

    fragment<matrix_a, TILE, TILE, TILE, signed char, row_major> a_part;
    fragment<matrix_b, TILE, TILE, TILE, signed char, col_major> b_part;
    fragment<accumulator, TILE, TILE, TILE, int> sums;
    fill_fragment(sums, 0);
    for (int k0 = 0; k0 < k; k0 += TILE) {
        load_matrix_sync(a_part, a + top * k + k0, k);
        load_matrix_sync(b_part, bt + left * k + k0, k);
        mma_sync(sums, a_part, b_part, sums);
    }

    __shared__ __align__(32) int staged[4][TILE][TILE];
    store_matrix_sync(&staged[warp][0][0], sums, TILE, mem_row_major);
    __syncwarp();

    for (int i = lane; i < TILE * TILE; i += 32) {
        int y = i / TILE, x = i % TILE;
        float scale = a_scale[top] * b_scale[left];
        c[(top + y) * n + left + x] = staged[warp][y][x] * scale;
    }
}
