// Filters a signal with 17 weights. Inputs outside the array count as zero.
constexpr int BLOCK = 256;
constexpr int RADIUS = 8;

// TODO: every lane reads the same weight at the same time.
__device__ float weights[2 * RADIUS + 1];

__global__ void filter(const float *in, float *out, int n)
{
    // TODO: load each input once for the whole block.
    int i = blockIdx.x * BLOCK + threadIdx.x;
    if (i >= n)
        return;
    float sum = 0;
    for (int k = 0; k <= 2 * RADIUS; k++) {
        int from = i + k - RADIUS;
        if (from >= 0 && from < n)
            sum += weights[k] * in[from];
    }
    out[i] = sum;
}
