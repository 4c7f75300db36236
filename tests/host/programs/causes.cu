// Scenes for causes_test.c. Each runs as it is, and again with `fixed` set.
#include <chrono>
#include <cstdio>
#include <cstring>
#include <cublas_v2.h>
#include <cuda.h>
bool fixed;
int host[64 * 32], *device;

__global__ void number(int *out, int columns, int rows)
{
    int column = blockIdx.x * blockDim.x + threadIdx.x, row = blockIdx.y * blockDim.y + threadIdx.y;
    if (row < rows && column < columns)
        out[row * columns + column] = row;
}

void fill(cudaStream_t stream = 0)
{
    number<<<1, 64, 0, stream>>>(device, 64, 1);
}

void fetch()
{
    cudaMemcpy(host, device, 256, cudaMemcpyDeviceToHost);
}

void copies_back_reversed()
{
    fill();
    cudaMemcpy(device, host, 256, cudaMemcpyHostToDevice);
    if (fixed) // it was only a warm-up
        fill(), fetch();
}

void swaps_grid()
{
    number<<<fixed ? dim3(2, 4) : dim3(4, 2), dim3(16, 16)>>>(device, 32, 64);
    cudaMemcpy(host, device, sizeof host, cudaMemcpyDeviceToHost);
}

void sets_large_value()
{
    cudaMemset(device, fixed ? 0x3f3f3f3f : 1000, 64);
}

void sets_ones()
{
    if (fixed)
        cudaMemset(device, 1, 64 * sizeof(bool));
    else
        cudaMemset(device, 1, 64 * sizeof(int));
}

void trusts_default_stream()
{
    cudaStream_t side;
    cudaStreamCreateWithFlags(&side, fixed ? cudaStreamDefault : cudaStreamNonBlocking);
    fill(side);
    fetch();
}

void races_in_helper()
{
    cudaStream_t lanes[3];
    for (int i = 0; i < 3; i++)
        cudaStreamCreate(&lanes[i]);
    fill(lanes[1]);
    fill(lanes[fixed ? 1 : 2]);
}

__global__ void brighten(char *image, size_t step)
{
    image[blockIdx.x * step + threadIdx.x]++;
}

void ignores_pitch()
{
    char *image;
    size_t pitch;
    cudaMallocPitch(&image, &pitch, 100, 2);
    cudaMemset2D(image, pitch, 0, 100, 2);
    brighten<<<2, 100>>>(image, fixed ? pitch : 100);
    cudaFree(image);
}

struct Series {
    int length, *samples;
};

__global__ void by_pointer(Series *series) { series->samples[3] = 0; }
__global__ void by_value(Series series) { series.samples[3] = 0; }

void copies_shallowly()
{
    Series series = {8, fixed ? device + 8 : host};
    cudaMemcpy(device, &series, sizeof series, cudaMemcpyHostToDevice);
    by_pointer<<<1, 1>>>((Series *)device);
}

void passes_shallowly()
{
    by_value<<<1, 1>>>({8, fixed ? device : host});
}

void times_launch()
{
    std::chrono::steady_clock::now();
    fill();
    std::chrono::steady_clock::now();
    if (fixed) // it times both the launch and the kernel
        cudaDeviceSynchronize(), std::chrono::steady_clock::now();
    fetch();
}

void multiply(const void *alpha)
{
    float beta = 0;
    cublasHandle_t blas;
    cublasCreate(&blas);
    cudaMemset(device, 0, 64);
    cublasGemmEx(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, alpha, device, CUDA_R_16F, 2, device, CUDA_R_16F,
                 2, &beta, device + 8, CUDA_R_32F, 2, CUBLAS_COMPUTE_32F, CUBLAS_GEMM_DEFAULT);
    cublasDestroy(blas);
}

float one = 1;

void scales_by_half()
{
    half halves[2] = {2.0f, 0.0f};
    multiply(fixed ? (void *)&one : halves);
}

void scales_by_double()
{
    double wide = 1;
    multiply(fixed ? (void *)&one : &wide);
}

__global__ void store_box(const __grid_constant__ CUtensorMap map, int columns)
{
    __shared__ alignas(128) float tile[24];
    for (int column = 0; column < columns; column++)
        tile[column] = column;
    asm volatile("fence.proxy.async; cp.async.bulk.tensor.1d.global.shared::cta.bulk_group [%0, {0}], [%1];"
                 "cp.async.bulk.commit_group; cp.async.bulk.wait_group 0;"
                 :: "l"(&map), "r"((unsigned)__cvta_generic_to_shared(tile)) : "memory");
}

// The box is wider than the tensor, and what is clipped need not be written.
void stores_padded_tile()
{
    CUtensorMap map;
    cuuint64_t size = 16, pitch = 64;
    cuuint32_t box = 24, step = 1;
    cuTensorMapEncodeTiled(&map, CU_TENSOR_MAP_DATA_TYPE_FLOAT32, 1, device, &size, &pitch, &box, &step,
                           {}, {}, {}, {});
    store_box<<<1, 1>>>(map, fixed ? 16 : 12);
}

#define SCENE(name) if (strcmp(argv[1] + fixed, #name) == 0) name();

int main(int, char **argv)
{
    fixed = argv[1][0] == '+';
    cudaMalloc(&device, sizeof host);
    SCENE(copies_back_reversed) SCENE(swaps_grid) SCENE(sets_large_value) SCENE(sets_ones)
    SCENE(trusts_default_stream) SCENE(races_in_helper) SCENE(ignores_pitch) SCENE(copies_shallowly)
    SCENE(passes_shallowly) SCENE(times_launch) SCENE(scales_by_half) SCENE(scales_by_double)
    SCENE(stores_padded_tile)
    cudaFree(device);
}
