// Reverses an array. Each block turns one tile round in shared memory.
// TODO: find out what keeps the SM nearly empty.

constexpr int BLOCK = 32;

__global__ void reverse(const float *in, float *out, int n)
{
    __shared__ float tile[10240]; // plenty of room
    int t = threadIdx.x, first = blockIdx.x * BLOCK;
    int count = min(BLOCK, n - first); // the last tile may be short

    if (t < count)
        tile[t] = in[first + t];
    __syncthreads(); // the tile is complete before it is read backwards
    if (t < count)
        out[n - first - count + t] = tile[count - 1 - t];
}
