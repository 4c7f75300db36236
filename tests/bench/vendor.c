/* Measures device copies and cuBLAS on this machine's GPU, and prints them as the curves of
 * engine/hardware/vendor.c. */
#include "engine/device/work.h"
#include "engine/gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { MIB = 1 << 20, BUFFER_MIB = 1024, SMALLEST_SIDE = 256, LARGEST_SIDE = 8192, ROW = 4096 };

static Device *device;
static DevicePtr from, to;

static void require(bool ok, const GError *error)
{
    if (!ok) {
        fprintf(stderr, "%s\n", error ? error->message : "the GPU has too little memory");
        exit(1);
    }
}

/* Zeros would flatter the GPU. These words are moderate numbers as floats and as halves. */
static void make_buffers(void)
{
    AllocationRequest request = {.bytes = (size_t)BUFFER_MIB * MIB};
    require(!device->allocate(device, &request, &from) && !device->allocate(device, &request, &to),
            NULL);
    static uint32_t words[MIB / sizeof(uint32_t)];
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        words[i] = (g_random_int() & 0xb7ffb7ff) | 0x34003400;
    for (size_t i = 0; i < BUFFER_MIB; i++)
        require(!device->write(device, from + i * MIB, words, MIB), NULL);
}

static void print_time(GpuStep step)
{
    Timing timing;
    GError *error = NULL;
    bool ok = device->time_work(device, &(GpuWork){.steps = &step, .step_count = 1}, NULL, &timing,
                                NULL, &error);
    require(ok, error);
    printf(" %.4g,", timing.seconds * 1e6);
}

static GpuStep product(GemmType type, int m, int n, int k)
{
    DevicePtr second = from + (size_t)BUFFER_MIB / 2 * MIB;
    /* Narrow types are fastest, and most often met, with the second factor transposed. */
    return (GpuStep){STEP_GEMM,
                     .gemm = {type, m, n, k, from, second, to, .transpose_b = type != GEMM_F32}};
}

int main(void)
{
    static const char *const names[] = {[GEMM_F32] = "FP32",
                                        [GEMM_TF32] = "TF32",
                                        [GEMM_F16] = "FP16",
                                        [GEMM_BF16] = "BF16",
                                        [GEMM_I8] = "INT8"};
    GError *error = NULL;
    device = gpu_open(NULL, &error);
    require(device, error);
    make_buffers();
    printf("%s, measured, in microseconds\ncopies:", device->name);
    for (size_t moved = MIB; moved <= (size_t)BUFFER_MIB * MIB; moved *= 2)
        print_time((GpuStep){STEP_COPY, .to = to, .from = from, .bytes = moved / 2});
    printf("\nreads:");
    for (size_t bytes = MIB; bytes <= (size_t)BUFFER_MIB * MIB; bytes *= 2)
        print_time(product(GEMM_F32, (int)(bytes / sizeof(float) / ROW), 1, ROW));
    for (GemmType type = 0; type < G_N_ELEMENTS(names); type++) {
        printf("\n%s:", names[type]);
        for (int side = SMALLEST_SIDE; side <= LARGEST_SIDE; side *= 2)
            print_time(product(type, side, side, side));
    }
    printf("\n");
    device->close(device);
    return 0;
}
