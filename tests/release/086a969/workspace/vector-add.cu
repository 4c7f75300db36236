// Adds two vectors of n elements. Every thread runs this function.
__global__ void vector_add(const float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n) // the last block usually has more threads than there are elements left
        c[i] = a[i] + b[i];
}
