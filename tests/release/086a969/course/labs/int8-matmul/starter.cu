// c (m x n) = a (m x k) times b, where bt (n x k) holds b transposed, for
// quantised inputs: a[i][d] stands for a[i][d] * a_scale[i], and bt[j][d] for
// bt[j][d] * b_scale[j]. m, n and k are multiples of 16.
// A block has 2 x 2 warps, and each warp computes one 16 x 16 tile of c.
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
        return; // the whole warp leaves together

    // TODO: this turns every input back into a float. Multiply the integers
    // themselves on a Tensor Core, and scale each sum once.
    for (int i = lane; i < TILE * TILE; i += 32) {
        int row = top + i / TILE, col = left + i % TILE;
        float sum = 0;
        for (int d = 0; d < k; d++)
            sum += a[row * k + d] * a_scale[row] *
                   (bt[col * k + d] * b_scale[col]);
        c[row * n + col] = sum;
    }
}
