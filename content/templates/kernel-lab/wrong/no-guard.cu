// expect: out-of-bounds
// An answer may also be edits to the solution. As no-guard.edits, this one
// would be the line above and then:
//   - if (i < n)
__global__ void saxpy(float a, const float *x, const float *y, float *out, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    out[i] = a * x[i] + y[i];
}
