/* A launch that pauses at its instructions ends exactly as one that runs straight through. */
#include "engine/device/launch.h"
#include "engine/sim/launch.h"
#include "engine/sim/machine/control.h"
#include "engine/sim/machine/warp.h"
#include "tests/support/simulate.h"
#include "tests/support/test.h"

typedef struct {
    uint32_t stride;     /* it pauses at one PTX instruction in this many */
    uint64_t give_up_at; /* a number of pauses, or 0 */
    uint64_t heard, pauses;
    const Instruction *expected;
} Stepping;

static bool is_chosen(void *context, const Instruction *in, G_GNUC_UNUSED const PtxInstruction *ptx)
{
    return in->origin % ((const Stepping *)context)->stride == 0;
}

static void pause_there(void *context, const InstructionEvent *event)
{
    Stepping *stepping = context;
    stepping->heard++;
    stepping->expected = event->in;
    warp_pause(event->warp);
}

static DeviceStatus step_through(const Launch *launch, LaunchResults results, void *context)
{
    Stepping *stepping = context;
    GridPlan plan;
    launch_describe(launch, &launch->module->simulator->device.model, results.profile);
    assert_int_equal(plan_init(&plan, launch, results.findings), DEVICE_OK);
    plan.serial = true;
    launch_attach_observers(&plan, results.findings, results.profile);
    plan_listen(&plan, &(Listener){.context = stepping,
                                   .instruction = pause_there,
                                   .wants_instruction = is_chosen});
    for (Warp *warp; (warp = plan_advance(&plan));) {
        assert_ptr_equal(warp->next, stepping->expected);
        assert_int_not_equal(warp->active, 0);
        if (++stepping->pauses == stepping->give_up_at)
            grid_halt(warp, DEVICE_TIMEOUT);
    }
    DeviceStatus status = plan_run(&plan, STORES_KEPT, results.output, results.assertions);
    plan_clear(&plan);
    return status;
}

static void assert_same_profile(const Profile *got, const Profile *want)
{
    assert_memory_equal(&got->counters, &want->counters, sizeof want->counters);
    assert_true(got->modelled_seconds == want->modelled_seconds);
    assert_int_equal(got->trace->len, want->trace->len);
    assert_int_equal(got->lines->len, want->lines->len);
    for (guint i = 0; i < want->lines->len; i++)
        assert_memory_equal(&g_array_index(got->lines, LineProfile, i).counters,
                            &g_array_index(want->lines, LineProfile, i).counters, sizeof(Counters));
}

static void assert_same_outcome(const Simulated *got, const Simulated *want)
{
    assert_int_equal(got->status, want->status);
    assert_string_equal(got->summary, want->summary);
    for (guint i = 0; i < want->findings->len; i++)
        assert_int_equal(((const Finding *)got->findings->pdata[i])->count,
                         ((const Finding *)want->findings->pdata[i])->count);
    assert_string_equal(got->output->str, want->output->str);
    assert_memory_equal(got->data, want->data, SIMULATED_WORDS * sizeof *want->data);
    assert_memory_equal(got->fresh, want->fresh, SIMULATED_WORDS * sizeof *want->fresh);
    assert_same_profile(got->profile, want->profile);
}

/* `finding` is part of what the kernel must earn, or "" if it is right. */
static void compare(const char *finding, Simulation simulation)
{
    simulation.traced = true;
    g_autoptr(Simulated) straight = simulate(&simulation);
    if (*finding)
        assert_contains(straight->summary, finding);
    else
        assert_string_equal(straight->summary, "");
    for (uint32_t stride = 1; stride <= 3; stride += 2) {
        Stepping stepping = {.stride = stride};
        simulation.run = step_through;
        simulation.context = &stepping;
        g_autoptr(Simulated) stepped = simulate(&simulation);
        assert_same_outcome(stepped, straight);
        assert_int_equal(stepping.pauses, stepping.heard);
        assert_true(stepping.pauses * 4 * stride > straight->profile->counters.warp_instructions);
    }
}
#define COMPARE(finding, ...) compare(finding, (Simulation){__VA_ARGS__})

TEST(lanes_diverge_and_call)
{
    COMPARE("",
            .source =
                "__device__ __noinline__ int f(int n) { return n < 2 ? n : f(n - 1) + f(n - 2); }\n"
                "__global__ void k(int *data, int *fresh) { int t = threadIdx.x, sum = 0;\n"
                "  for (int j = 0; j < t % 5; j++) { if (data[j + t] % 3) continue;\n"
                "    sum += f(t % 7); }\n"
                "  if (t % 9 == 0) printf(\"%d \", sum); else fresh[t] = sum; }",
            .threads = 70);
}

TEST(warps_meet_at_barriers_and_shuffles)
{
    COMPARE(
        "",
        .body =
            "__shared__ int s[4]; int v = data[i];\n"
            "for (int d = 16; d; d /= 2) v += __shfl_down_sync(~0u, v, d);\n"
            "if (t & 1) v += __shfl_xor_sync(~0u, t, 1); else v -= __shfl_xor_sync(~0u, v, 1);\n"
            "if (t % 32 == 0) s[t / 32] = v;\n"
            "int odd = __syncthreads_count(v & 1); fresh[i] = s[t % 4] + odd + clock();",
        .blocks = 3, .threads = 128);
}

#define TILED_PRODUCT(first_barrier, second_barrier, filled)                                \
    .body = "__shared__ int a[8][8], b[8][8]; int x = t % 8, y = t / 8, sum = 0;\n"         \
            "for (int k0 = 0; k0 < 3; k0++) { a[y][x] = data[k0 * 64 + t];\n"               \
            "  if (" filled ") b[y][x] = data[k0 * 64 + i + 300]; " first_barrier "\n"      \
            "  for (int k = 0; k < 8; k++) sum += a[y][k] * b[k][x]; " second_barrier "}\n" \
            "fresh[i] = sum;",                                                              \
    .blocks = 2, .threads = 64

TEST(batched_loads_are_taken_apart)
{
    COMPARE("", TILED_PRODUCT("__syncthreads();", "__syncthreads();", "true"));
    COMPARE("error race", TILED_PRODUCT("__syncthreads();", "", "true"));
    COMPARE("error race", TILED_PRODUCT("", "__syncthreads();", "true"));
    COMPARE("error uninitialized", TILED_PRODUCT("__syncthreads();", "__syncthreads();", "t < 50"));
}

TEST(blocks_wait_for_each_other)
{
    COMPARE("",
            .body = "if (t == 0) { while (atomicAdd(data, 0) != gridDim.x - 1 - blockIdx.x) {}\n"
                    "  fresh[blockIdx.x] = 1; __threadfence(); atomicAdd(data, 1); }",
            .blocks = 5, .threads = 64);
}

/* The store to what was read untracked makes the launch start again. */
TEST(a_launch_starts_again)
{
    COMPARE("error race", .body = "data[i] = data[i + 1] + 1;", .blocks = 2, .threads = 64);
}

TEST(faults_and_hangs_end_it)
{
    COMPARE("error misaligned", .body = "fresh[t] = 1; *(int2 *)(data + 1) = {t, t};");
    COMPARE("error deadlock", .body = "fresh[t] = 1; asm volatile(\"bar.sync 1, 96;\");",
            .threads = 64);
}

TEST(a_paused_launch_can_be_given_up)
{
    Stepping stepping = {.stride = 1, .give_up_at = 100};
    SIMULATE(.body = "for (;;) atomicExch(data + t, 7);", .run = step_through,
             .context = &stepping);
    assert_int_equal(outcome->status, DEVICE_TIMEOUT);
    assert_int_equal(stepping.pauses, 100);
    assert_int_equal(outcome->data[3], 7);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(lanes_diverge_and_call),
        cmocka_unit_test(warps_meet_at_barriers_and_shuffles),
        cmocka_unit_test(batched_loads_are_taken_apart),
        cmocka_unit_test(blocks_wait_for_each_other),
        cmocka_unit_test(a_launch_starts_again),
        cmocka_unit_test(faults_and_hangs_end_it),
        cmocka_unit_test(a_paused_launch_can_be_given_up),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
