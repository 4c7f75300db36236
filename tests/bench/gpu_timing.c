/* How well timing repeats. Each pair is timed 20 times, and the spread is the range of its ratios
 * over their mean. */
#include "engine/compile/compile.h"
#include "engine/device/work.h"
#include "engine/gpu/gpu.h"

#include <stdio.h>
#include <stdlib.h>

enum { REPEATS = 20, ELEMENTS = 1 << 26, THREADS = 256 };

static const char source[] =
    "__global__ void copy(const float4 *in, float4 *out) {\n"
    "    size_t i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    out[i] = in[i];\n"
    "}\n"
    "__global__ void scramble(unsigned *in, unsigned *) { // zeros would flatter the GPU\n"
    "    unsigned i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "    in[i] = (i * 2654435761u ^ i >> 7) & 0xb7ffb7ff | 0x34003400;\n"
    "}\n";

static void require(bool ok, GError **error)
{
    if (!ok) {
        fprintf(stderr, "%s\n", *error ? (*error)->message : "out of GPU memory");
        exit(1);
    }
}

static void repeat(Device *device, const char *title, GpuStep work, GpuStep baseline)
{
    double least = G_MAXDOUBLE, most = 0, sum = 0;
    Timing timing;
    g_autoptr(GTimer) timer = g_timer_new();
    for (int i = 0; i < REPEATS; i++) {
        GError *error = NULL;
        require(device->time_work(device, &(GpuWork){.steps = &work, .step_count = 1},
                                  &(GpuWork){.steps = &baseline, .step_count = 1}, &timing, NULL,
                                  &error),
                &error);
        least = MIN(least, timing.ratio);
        most = MAX(most, timing.ratio);
        sum += timing.ratio;
    }
    printf("%-32s %8.1f us against %8.1f us: ratio %.3f, spread %.2f%%, %.2f s a timing\n", title,
           timing.seconds * 1e6, timing.baseline_seconds * 1e6, sum / REPEATS,
           100 * (most - least) / (sum / REPEATS), g_timer_elapsed(timer, NULL) / REPEATS);
}

int main(void)
{
    GError *error = NULL;
    Device *device = gpu_open(NULL, &error);
    require(device, &error);
    g_autoptr(Program) program =
        compile_kernels(&(CompileRequest){.text = source, .model = &device->model}, NULL, &error);
    require(program, &error);
    DeviceModule *module = device->load(device, program, &error);
    require(module, &error);
    DevicePtr buffers[2];
    for (int i = 0; i < 2; i++)
        require(!device->allocate(device, &(AllocationRequest){.bytes = ELEMENTS * sizeof(float)},
                                  &buffers[i]),
                &error);

    Launch launch = {.module = module,
                     .kernel = program_find_kernel(program, "scramble", NULL),
                     .grid = {ELEMENTS / THREADS, 1, 1},
                     .block = {THREADS, 1, 1},
                     .parameters = buffers,
                     .parameter_bytes = sizeof buffers};
    device->launch(device, &launch, (LaunchResults){0});
    printf("%s, measured\n", device->name);

    launch.kernel = program_find_kernel(program, "copy", NULL);
    for (size_t megabytes = 4; megabytes <= 256; megabytes *= 8) {
        size_t bytes = megabytes << 20;
        launch.grid.x = bytes / (4 * sizeof(float)) / THREADS;
        g_autofree char *title = g_strdup_printf("kernel against copy, %zu MiB", megabytes);
        repeat(device, title, (GpuStep){STEP_LAUNCH, .launch = launch},
               (GpuStep){STEP_COPY, .to = buffers[1], .from = buffers[0], .bytes = bytes});
    }

    Gemm half = {GEMM_F16,       4096, 4096, 4096, .a = buffers[0], .b = buffers[0] + (64 << 20),
                 .c = buffers[1]};
    Gemm single = half;
    single.type = GEMM_F32;
    repeat(device, "cuBLAS FP16 against FP32, 4096", (GpuStep){STEP_GEMM, .gemm = half},
           (GpuStep){STEP_GEMM, .gemm = single});
    device->close(device);
    return 0;
}
