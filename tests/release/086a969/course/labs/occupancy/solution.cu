// Reverses an array. Each block turns one tile round in shared memory.

// An SM runs out of block slots before warp slots, unless blocks have several
// warps.
constexpr int BLOCK = 256;

__global__ void reverse(const float *in, float *out, int n)
{
    // What a block declares, no other block can have.
    __shared__ float tile[BLOCK];
    int t = threadIdx.x, first = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - first); // the last tile may be short

    if (t < count)
        tile[t] = in[first + t];
    __syncthreads(); // the tile is complete before it is read backwards
    if (t < count)
        out[n - first - count + t] = tile[count - 1 - t];
}
