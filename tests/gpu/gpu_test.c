/* The GPU back end on real hardware; skipped without a GPU. A fault loses the context, so each
 * case that ends in one has a process of its own. */
#include "engine/base/error.h"
#include "engine/compile/compile.h"
#include "engine/device/work.h"
#include "engine/gpu/driver.h"
#include "engine/gpu/gpu.h"
#include "tests/support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char source[] =
    "#include <cuda.h>\n"
    "__device__ int answer = 42;\n"
    "__global__ void twice(int *p, long n) { long i = blockIdx.x * blockDim.x + threadIdx.x;\n"
    "  if (i < n) p[i] *= 2; }\n"
    "__global__ void say(int *, long n) { printf(\"%ld from %d\\n\", n, threadIdx.x); }\n"
    "__global__ void wide(int *, long) { printf(\"%3000000d\", 1); }\n"
    "__global__ void insist(int *, long n) {\n"
    "  assert(n > 0); }\n"
    "__global__ void stage(int *p, long n) { extern __shared__ int s[]; s[n] = 7;\n"
    "  __syncthreads(); *p = s[p[1]]; }\n"
    "__device__ long now() { long t; asm volatile(\"mov.u64 %0, %globaltimer;\" : \"=l\"(t)); "
    "return t; }\n"
    "__global__ void wait(int *, long ns) { for (long end = now() + ns; now() < end;); }\n";

static Device *device;
static Program *program;
static DeviceModule *module;
static Findings *findings;
static struct {
    DevicePtr pointer;
    long number;
} arguments;

enum { BUFFER_BYTES = 256 << 20, SECONDS = 2 };

static int open_gpu(G_GNUC_UNUSED void **state)
{
    g_autoptr(GError) error = NULL;
    findings = findings_new();
    device = gpu_open(&(GpuOptions){.seconds = SECONDS}, &error);
    CompileRequest request = {
        .text = source, .name = "k.cu", .model = device ? &device->model : NULL};
    program = device ? compile_kernels(&request, NULL, &error) : NULL;
    module = program ? device->load(device, program, &error) : NULL;
    if (!module)
        fail_msg("%s", error->message);
    return device->allocate(device, &(AllocationRequest){.bytes = BUFFER_BYTES},
                            &arguments.pointer);
}

static int close_gpu(G_GNUC_UNUSED void **state)
{
    device->close(device);
    program_free(program);
    g_ptr_array_unref(findings);
    return 0;
}

static Launch launch_of(const char *kernel, uint32_t blocks, uint32_t threads, long number)
{
    arguments.number = number;
    g_ptr_array_set_size(findings, 0);
    return (Launch){.module = module,
                    .kernel = program_find_kernel(program, kernel, NULL),
                    .grid = {blocks, 1, 1},
                    .block = {threads, 1, 1},
                    .parameters = &arguments,
                    .parameter_bytes = sizeof arguments};
}

static DeviceStatus run(Launch launch, GString *output)
{
    return device->launch(device, &launch, (LaunchResults){.findings = findings, .output = output});
}

static void check_finding(FindingKind kind, int line, const char *words)
{
    assert_int_equal(findings->len, 1);
    const Finding *finding = findings->pdata[0];
    assert_contains(finding->message, words);
    assert_int_equal(finding->kind, kind);
    assert_int_equal(finding->line, line);
}

static int int_at(DevicePtr address)
{
    int value;
    assert_int_equal(device->read(device, &value, address, sizeof value), DEVICE_OK);
    return value;
}

TEST(memory_goes_there_and_back)
{
    DevicePtr p = arguments.pointer;
    assert_int_equal(device->fill(device, p, 1, 64), DEVICE_OK);
    assert_int_equal(device->write(device, p, (int[]){5, 6}, 8), DEVICE_OK);
    assert_int_equal(run(launch_of("twice", 1, 32, 3), NULL), DEVICE_OK);
    assert_int_equal(device->copy(device, p + 32, p, 16), DEVICE_OK);
    assert_int_equal(int_at(p + 36), 12);
    assert_int_equal(int_at(p + 40), 0x02020202);
    assert_int_equal(int_at(p + 44), 0x01010101);

    DevicePtr address;
    size_t bytes;
    assert_true(device->find_variable(device, module, 0, "answer", &address, &bytes));
    assert_int_equal(int_at(address), 42);
    assert_int_equal(device->allocate(device, &(AllocationRequest){.bytes = 1ul << 46}, &address),
                     DEVICE_OUT_OF_MEMORY);
}

TEST(kernels_reach_mapped_host_memory)
{
    g_autofree int *host = aligned_alloc(4096, 4096);
    *host = 21;
    DevicePtr mapped = 0;
    assert_int_equal(device->map_host(device, host, 4096, &mapped), DEVICE_OK);
    Launch launch = launch_of("twice", 1, 1, 1);
    launch.parameters = (long[]){(long)host, 1};
    assert_int_equal(run(launch, NULL), DEVICE_OK);
    assert_int_equal(device->unmap_host(device, mapped), DEVICE_OK);
    assert_int_equal(*host, 42);
}

TEST(printing_is_captured_and_bounded)
{
    g_autoptr(GString) output = g_string_new(NULL);
    assert_int_equal(run(launch_of("say", 1, 2, 9), output), DEVICE_OK);
    assert_string_equal(output->str, "9 from 0\n9 from 1\n");

    static const Dim3 floods[] = {{512, 256, 0}, {1, 4, 1}};
    for (size_t i = 0; i < G_N_ELEMENTS(floods); i++) {
        g_string_truncate(output, 0);
        run(launch_of(floods[i].z ? "wide" : "say", floods[i].x, floods[i].y, 9), output);
        check_finding(FINDING_OUTPUT_LIMIT, 5 + (int)floods[i].z, "printed more than");
        assert_int_equal(output->len, GPU_DEFAULT_OUTPUT_LIMIT);
    }
}

TEST(shared_memory_is_opted_in_up_to_the_limit)
{
    uint32_t limit = device->model.shared_kb_per_block * 1024;
    int last = (int)(limit / sizeof(int) - 1);
    Launch launch = launch_of("stage", 1, 1, last);
    launch.dynamic_shared_bytes = limit;
    device->write(device, arguments.pointer, (int[]){0, last}, 8);
    assert_int_equal(run(launch, NULL), DEVICE_OK);
    assert_int_equal(int_at(arguments.pointer), 7);
    launch.dynamic_shared_bytes++;
    assert_int_equal(run(launch, NULL), DEVICE_INVALID_VALUE);
    check_finding(FINDING_INVALID_LAUNCH, 9, "shared memory");
}

TEST(tensor_maps_are_encoded_or_refused)
{
    if (device->model.capability < 90)
        skip();
    TensorMapRequest request = {.address = arguments.pointer,
                                .data_type = 6,
                                .rank = 2,
                                .sizes = {256, 128},
                                .strides = {512},
                                .box = {64, 8},
                                .element_strides = {1, 1},
                                .swizzle = 3};
    uint8_t map[TENSOR_MAP_BYTES];
    assert_int_equal(device->encode_tensor_map(device, &request, map), DEVICE_OK);
    assert_non_null(memmem(map, sizeof map, &request.address, sizeof request.address));
    request.box[0] = 128; /* wider than the swizzle */
    assert_int_equal(device->encode_tensor_map(device, &request, map), DEVICE_INVALID_VALUE);
}

/* Small whole numbers, which every type holds exactly. */
static void write_matrix(DevicePtr to, GemmType type, const int *values, int count)
{
    static const uint16_t halves[] = {0x0000, 0x3c00, 0x4000, 0x4200};
    for (int i = 0; i < count; i++) {
        float real = (float)values[i];
        if (type == GEMM_I8)
            device->write(device, to + i, &values[i], 1);
        else if (type == GEMM_F16)
            device->write(device, to + 2 * i, &halves[values[i]], 2);
        else if (type == GEMM_BF16)
            device->write(device, to + 2 * i, (char *)&real + 2, 2);
        else
            device->write(device, to + 4 * i, &real, 4);
    }
}

TEST(cublas_multiplies_row_major_matrices_of_every_type)
{
    enum { M = 4, N = 8, K = 16 };
    int a[M * K], b[K * N];
    for (int i = 0; i < K * N; i++)
        a[i % (M * K)] = g_random_int_range(0, 4), b[i] = g_random_int_range(0, 4);
    for (int variant = 0; variant < 2 * (GEMM_I8 + 1); variant++) {
        DevicePtr p = arguments.pointer;
        Gemm gemm = {.type = variant / 2,
                     .transpose_b = variant % 2,
                     .m = M,
                     .n = N,
                     .k = K,
                     .a = p,
                     .b = p + 4096,
                     .c = p + 8192};
        if ((gemm.type == GEMM_TF32 || gemm.type == GEMM_BF16) && device->model.capability < 80)
            continue;
        write_matrix(gemm.a, gemm.type, a, M * K);
        write_matrix(gemm.b, gemm.type, b, K * N);
        g_autoptr(GError) error = NULL;
        if (!device->run_work(device,
                              &(GpuWork){&(GpuStep){STEP_GEMM, .gemm = gemm}, .step_count = 1},
                              NULL, NULL, &error))
            fail_msg("variant %d: %s", variant, error->message);
        for (int i = 0; i < M * N; i++) {
            int want = 0;
            for (int k = 0; k < K; k++)
                want += a[i / N * K + k] * b[gemm.transpose_b ? i % N * K + k : k * N + i % N];
            union {
                int whole;
                float real;
            } got = {int_at(gemm.c + 4 * i)};
            assert_int_equal(gemm.type == GEMM_I8 ? got.whole : (int)got.real, want);
        }
    }
}

/* The kernel waits by the GPU's own clock, so no load on the machine changes what is expected. */
TEST(timing_measures_the_steps_and_not_the_setup)
{
    GpuStep once = {STEP_LAUNCH, .launch = launch_of("wait", 1, 1, 500000)};
    GpuStep twice[] = {once, once};
    GpuStep setup[] = {once, {STEP_FILL, .to = arguments.pointer, .bytes = 4, .value = 3}};
    Timing timing;
    assert_true(device->time_work(device, &(GpuWork){&once, 1, setup, 2},
                                  &(GpuWork){twice, .step_count = 2}, &timing, findings, NULL));
    assert_in_range(timing.seconds * 1e6, 490, 550);
    assert_in_range(timing.ratio * 100, 190, 210);
    assert_int_equal(int_at(arguments.pointer), 0x03030303);
}

TEST(timing_leaves_no_room_for_persisting_l2_lines)
{
    if (device->model.capability < 80)
        skip();
    struct {
        CUresult (*get)(size_t *, int);
    } limit;
    assert_true(library_load("libcuda.so.1", "cuCtxGetLimit ", &limit, NULL));
    size_t bytes;
    assert_int_equal(driver.cuCtxSetLimit(CU_LIMIT_PERSISTING_L2_CACHE_SIZE, 1 << 20),
                     CUDA_SUCCESS);
    limit.get(&bytes, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
    assert_true(bytes > 0);
    GpuStep step = {STEP_LAUNCH, .launch = launch_of("twice", 1, 1, 1)};
    assert_true(device->time_work(device, &(GpuWork){&step, .step_count = 1}, NULL, &(Timing){0},
                                  NULL, NULL));
    limit.get(&bytes, CU_LIMIT_PERSISTING_L2_CACHE_SIZE);
    assert_int_equal(bytes, 0);
}

TEST(a_wild_access_is_a_finding_and_sticks)
{
    Launch launch = launch_of("twice", 1, 1, 1);
    launch.parameters = (long[]){64, 1};
    assert_int_equal(run(launch, NULL), DEVICE_ILLEGAL_ADDRESS);
    check_finding(FINDING_GPU_FAULT, 3, "illegal memory access");
    assert_int_equal(device->fill(device, arguments.pointer, 0, 4), DEVICE_ILLEGAL_ADDRESS);
}

TEST(a_fault_in_timed_work_is_the_learners)
{
    GpuStep step = {STEP_LAUNCH, .launch = launch_of("twice", 1, 1, 1)};
    arguments.pointer++;
    Timing timing;
    g_autoptr(GError) error = NULL;
    assert_false(device->time_work(device, &(GpuWork){&step, .step_count = 1}, NULL, &timing,
                                   findings, &error));
    assert_int_equal(error->code, ERROR_LEARNER);
    check_finding(FINDING_GPU_FAULT, 3, "misaligned");
}

TEST(an_assert_names_its_line)
{
    assert_int_equal(run(launch_of("insist", 1, 1, 0), NULL), DEVICE_ASSERT);
    check_finding(FINDING_ASSERT, 8, "assert(n > 0) failed in thread (0,0,0)");
}

TEST(a_kernel_that_outlasts_the_limit_is_given_up)
{
    assert_int_equal(run(launch_of("wait", 1, 1, (SECONDS + 1) * 1000000000L), NULL),
                     DEVICE_TIMEOUT);
    check_finding(FINDING_TIMEOUT, 12, "after 2 s");
    assert_int_equal(device->fill(device, arguments.pointer, 0, 4), DEVICE_TIMEOUT);
}

static int run_apart(const struct CMUnitTest *tests, size_t count)
{
    fflush(stdout);
    if (fork() == 0)
        exit(_cmocka_run_group_tests("gpu", tests, count, open_gpu, close_gpu));
    int status;
    wait(&status);
    return status != 0;
}

int main(void)
{
    GpuSurvey survey;
    if (!gpu_survey(&survey, NULL) || !gpu_suits_toolkit(&survey, NULL))
        return EXIT_SKIPPED;
    const struct CMUnitTest healthy[] = {
        cmocka_unit_test(memory_goes_there_and_back),
        cmocka_unit_test(kernels_reach_mapped_host_memory),
        cmocka_unit_test(printing_is_captured_and_bounded),
        cmocka_unit_test(shared_memory_is_opted_in_up_to_the_limit),
        cmocka_unit_test(tensor_maps_are_encoded_or_refused),
        cmocka_unit_test(cublas_multiplies_row_major_matrices_of_every_type),
        cmocka_unit_test(timing_measures_the_steps_and_not_the_setup),
        cmocka_unit_test(timing_leaves_no_room_for_persisting_l2_lines),
    };
    const struct CMUnitTest fatal[] = {
        cmocka_unit_test(a_wild_access_is_a_finding_and_sticks),
        cmocka_unit_test(a_fault_in_timed_work_is_the_learners),
        cmocka_unit_test(an_assert_names_its_line),
        cmocka_unit_test(a_kernel_that_outlasts_the_limit_is_given_up),
    };
    int failures = run_apart(healthy, G_N_ELEMENTS(healthy));
    for (size_t i = 0; i < G_N_ELEMENTS(fatal); i++)
        failures += run_apart(&fatal[i], 1);
    return failures;
}
