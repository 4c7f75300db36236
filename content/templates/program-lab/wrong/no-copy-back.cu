// expect: unwritten
// An answer may also be edits to the solution. As no-copy-back.edits, this one
// would be the line above and then:
//   - cudaMemcpy(y, data, n * sizeof(float), cudaMemcpyDeviceToHost);
__global__ void square(float *data, int n)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i < n)
        data[i] *= data[i];
}

void square_on_gpu(const float *x, float *y, int n)
{
    float *data;
    cudaMalloc(&data, n * sizeof(float));
    cudaMemcpy(data, x, n * sizeof(float), cudaMemcpyHostToDevice);
    square<<<(n + 255) / 256, 256>>>(data, n);
    cudaFree(data);
}
