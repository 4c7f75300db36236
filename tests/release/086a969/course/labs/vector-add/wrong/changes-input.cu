// expect: input-changed
// The sums are right, but the caller has lost a.
__global__ void vector_add(float *a, const float *b, float *c, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        c[i] = a[i] += b[i];
}
