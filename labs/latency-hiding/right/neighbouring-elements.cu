// Eight loads are in flight. Each has a stride of eight, but L1 serves the later ones.
constexpr int BATCH = 8; // loads in flight for each thread

__global__ void square(const float *in, float *out, int n)
{
    int threads = gridDim.x * blockDim.x;
    int first = blockIdx.x * blockDim.x + threadIdx.x;

    for (int i = BATCH * first; i < n; i += BATCH * threads) {
        float v[BATCH];
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            v[k] = i + k < n ? in[i + k] : 0.0f;
#pragma unroll
        for (int k = 0; k < BATCH; k++)
            if (i + k < n)
                out[i + k] = v[k] * v[k];
    }
}
