// expect: uninitialized
// The threads with no output leave before loading the halo that others need.
constexpr int BLOCK = 256;
constexpr int RADIUS = 8;

__constant__ float weights[2 * RADIUS + 1];

__global__ void filter(const float *in, float *out, int n)
{
    __shared__ float tile[BLOCK + 2 * RADIUS];
    int t = threadIdx.x, first = blockIdx.x * BLOCK;
    if (first + t >= n)
        return;

    for (int j = t; j < BLOCK + 2 * RADIUS; j += BLOCK) {
        int from = first + j - RADIUS;
        tile[j] = from >= 0 && from < n ? in[from] : 0.0f;
    }
    __syncthreads(); // the tile is complete before anyone reads its neighbours

    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++)
        sum += weights[k] * tile[t + k];
    out[first + t] = sum;
}
