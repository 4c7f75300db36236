/* A sample runs only the blocks chosen, and its listener hears what they do. */
#include "engine/sim/machine/access.h"
#include "engine/sim/machine/control.h"
#include "engine/sim/run/sample.h"
#include "tests/support/simulate.h"
#include "tests/support/test.h"

static DeviceStatus run_sample(const Launch *launch, G_GNUC_UNUSED LaunchResults results,
                               void *sample)
{
    return sample_run(launch, sample);
}

static const uint32_t FIRST[] = {0};

/* The listener's context is `heard`, where it writes a word or two for each event. */
#define LISTEN(...)                                      \
    g_autoptr(GString) heard = g_string_new(NULL);       \
    Listener listener = {.context = heard, __VA_ARGS__}; \
    Sample sample = {.clusters = FIRST, .cluster_count = 1, .listener = &listener}
#define SAMPLE_ENDING(end, ...)                                   \
    SIMULATE(.run = run_sample, .context = &sample, __VA_ARGS__); \
    assert_int_equal(outcome->status, end)
#define SAMPLE(...) SAMPLE_ENDING(DEVICE_OK, __VA_ARGS__)
#define CHOOSE(...)                          \
    const uint32_t chosen[] = {__VA_ARGS__}; \
    sample.clusters = chosen;                \
    sample.cluster_count = G_N_ELEMENTS(chosen)

static void note_start(void *heard, const BlockEvent *event)
{
    g_string_append_printf(heard, "[%u", event->block->index);
}

static void note_end(void *heard, G_GNUC_UNUSED const BlockEvent *event)
{
    g_string_append(heard, "]");
}

TEST(only_the_chosen_blocks_run)
{
    LISTEN(.block_start = note_start, .block_end = note_end);
    CHOOSE(2000000000, 3);
    SAMPLE(.body = "fresh[blockIdx.x % 7] = blockIdx.x;", .blocks = 2000000001, .threads = 1);
    assert_string_equal(heard->str, "[2000000000][3]");
    for (int i = 0; i < 7; i++)
        assert_int_equal(outcome->fresh[i], i == 3 ? 3 : i == 2000000000 % 7 ? 2000000000 : 0);
}

TEST(a_cluster_is_chosen_whole)
{
    LISTEN(.block_start = note_start);
    CHOOSE(2);
    SAMPLE(.source = "__global__ __cluster_dims__(2) void k(int *, int *) {}", .blocks = 8);
    assert_string_equal(heard->str, "[4[5");
}

static void note_first_word(void *heard, const Grid *grid)
{
    const TouchedAllocation *touched = grid->plan->touched->pdata[0];
    g_string_append_printf(heard, "%d", touched->allocation->data[0]);
}

TEST(stores_can_be_seen_and_then_undone)
{
    LISTEN(.finish = note_first_word);
    sample.stores = STORES_UNDONE;
    SAMPLE(.body = "data[t * 1500] += 9; atomicAdd(data + 1, 1); fresh[t] = 1;", .words = 50000);
    assert_string_equal(heard->str, "9");
    for (int i = 0; i < 50000; i++) {
        assert_int_equal(outcome->data[i], i);
        assert_int_equal(outcome->fresh[i], 0);
    }
}

static DeviceStatus sample_then_launch(const Launch *launch, LaunchResults results, void *sample)
{
    Device *device = &launch->module->simulator->device;
    assert_int_equal(sample_run(launch, sample), DEVICE_OK);
    Launch first_block = *launch;
    first_block.grid.x = 1;
    return device->launch(device, &first_block, results);
}

TEST(kept_stores_count_as_written_and_undone_ones_do_not)
{
    for (StoreFate stores = STORES_KEPT; stores <= STORES_UNDONE; stores++) {
        LISTEN();
        CHOOSE(1);
        sample.stores = stores;
        SIMULATE(.body = "if (blockIdx.x) fresh[t] = 5; else data[t] = fresh[t];", .blocks = 2,
                 .run = sample_then_launch, .context = &sample);
        assert_int_equal(outcome->findings->len, stores == STORES_UNDONE);
    }
}

TEST(bad_addresses_move_nothing)
{
    LISTEN();
    SAMPLE_ENDING(DEVICE_ILLEGAL_ADDRESS,
                  .body =
                      "data[t] = data[990 + t]; __syncthreads(); data[(1ll << 33) * data[1]] = 1;");
    assert_int_equal(outcome->data[9], 999);
    assert_int_equal(outcome->data[10], 0);
}

/* "shared r4 x32 +8": the space, the action and width, the lanes, and the step between two. */
static void note_access(void *heard, const AccessEvent *event)
{
    static const char *const spaces[] = {
        [PTX_SPACE_GLOBAL] = "global", [PTX_SPACE_SHARED] = "shared", [PTX_SPACE_LOCAL] = "local"};
    const MemoryDetail *detail = event->request->detail;
    int action = detail->flags & ACCESS_ATOMIC ? 'a' : detail->flags & ACCESS_WRITES ? 'w' : 'r';
    g_string_append_printf(heard, "%s %c%d x%u %+d; ", spaces[event->space], action, detail->width,
                           lane_count(event->pattern->key.mask),
                           (int)(access_lane_address(event, 1) - access_lane_address(event, 0)));
}

#define ACCESSES \
    .global_access = note_access, .shared_access = note_access, .private_access = note_access

TEST(accesses_come_with_their_addresses)
{
    LISTEN(ACCESSES);
    SAMPLE(.body = "__shared__ int s[64]; s[2 * t] = data[3 * t]; volatile int own[40];"
                   "own[t] = 1; if (t < 5) atomicAdd(fresh + 9 - t, s[0]);");
    assert_string_equal(heard->str, "global r4 x32 +12; shared w4 x32 +8; local w4 x32 +4; "
                                    "shared r4 x5 +0; global a4 x5 -4; ");
}

TEST(copies_and_matrix_loads_are_accesses)
{
    LISTEN(ACCESSES);
    SAMPLE(.body = "__shared__ int4 s[32]; unsigned at = __cvta_generic_to_shared(s + t), x;"
                   "asm volatile(\"cp.async.cg.shared.global [%0], [%1], 16;\""
                   "             :: \"r\"(at), \"l\"(data + 8 * t));"
                   "asm volatile(\"ldmatrix.sync.aligned.m8n8.x1.shared.b16 {%0}, [%1];\""
                   "             : \"=r\"(x) : \"r\"(at));");
    assert_string_equal(heard->str, "global r16 x32 +32; shared w16 x32 +16; shared r16 x8 +16; ");
}

static void note_shared_read(void *heard, const AccessEvent *event)
{
    if (access_reads(event->request->detail))
        g_string_append_printf(heard, "%u=%u ",
                               (unsigned)event->address - event->warp->runner->kernel->shared_start,
                               event->request->words->lane[0]);
}

static void note_batch(void *heard, const BatchEvent *event)
{
    g_string_append_printf(heard, "%u at once", event->count);
}

TEST(batched_loads_come_one_by_one_unless_asked_for)
{
    const char *body = "__shared__ int s[96]; s[t] = 1; s[32 + t] = 2; s[64 + t] = 3;"
                       "__syncthreads(); data[t] = s[t ^ 1] * s[(t ^ 1) + 32] + s[(t ^ 1) + 64];";
    for (int asks = 0; asks < 2; asks++) {
        LISTEN(.shared_access = note_shared_read, .shared_batch = asks ? note_batch : NULL);
        SAMPLE(.body = body);
        assert_string_equal(heard->str, asks ? "3 at once" : "4=1 132=2 260=3 ");
        assert_int_equal(outcome->data[7], 5);
    }
}

static bool is_population_count(G_GNUC_UNUSED void *heard, const Instruction *in,
                                const PtxInstruction *ptx)
{
    return in->begins_ptx && g_str_has_prefix(ptx->opcode, "popc");
}

static void note_operand(void *heard, const InstructionEvent *event)
{
    g_string_append_printf(heard, "%s %x %u", event->ptx->opcode, event->lanes,
                           planes_of(event->warp, event->in->operands[1])->lane[2]);
}

TEST(a_listener_chooses_instructions_and_reads_their_operands)
{
    LISTEN(.instruction = note_operand, .wants_instruction = is_population_count);
    SAMPLE(.body = "if (t < 4) fresh[t] = __popc(data[t + 5]);");
    assert_string_equal(heard->str, "popc.b32 f 7");
    assert_int_equal(outcome->fresh[2], 3);
}

/* Also checks that each instruction stands on the line of the PTX that it says. */
static void note_basic_block(void *heard, const BasicBlockEvent *event)
{
    const GridPlan *plan = plan_of(event->warp);
    const DecodedBasicBlock *basic_block = kernel_basic_block(plan->kernel, event->index);
    g_auto(GStrv) lines = g_strsplit(plan->launch->module->program->ptx, "\n", -1);
    for (uint32_t i = 0; i < basic_block->size; i++) {
        const PtxInstruction *ptx = &basic_block->ptx[i];
        assert_contains(lines[ptx->line - 1], ptx->opcode);
        if (g_str_has_prefix(ptx->opcode, "atom"))
            g_string_append_printf(heard, "%x ", event->lanes);
    }
}

TEST(basic_blocks_lead_to_their_ptx)
{
    LISTEN(.basic_block = note_basic_block);
    SAMPLE(.body = "\n#pragma unroll 1\nfor (int j = 0; j < t; j++) atomicExch(data + t, j);",
           .threads = 4);
    assert_string_equal(heard->str, "e c 8 ");
}

static void note_arrival(void *heard, const BarrierArrivalEvent *event)
{
    g_string_append_printf(heard, "warp %u at %u of %u; ", event->warp->index, event->number,
                           event->expected_warps);
}

TEST(barriers_say_whom_they_expect)
{
    LISTEN(.barrier_arrival = note_arrival);
    SAMPLE(.body = "asm volatile(\"bar.sync 3, 64;\"); __syncthreads();", .threads = 64);
    assert_string_equal(heard->str,
                        "warp 0 at 3 of 2; warp 1 at 3 of 2; warp 1 at 0 of 0; warp 0 at 0 of 0; ");
}

static void note_mbarrier(void *heard, const MbarrierEvent *event)
{
    static const char *const actions[] = {"init", "arrive", "lands", "ends", "over"};
    g_string_append_printf(heard, "%s %u %u %u; ", actions[event->action], event->count,
                           event->expected_bytes, event->completed_bytes);
}

TEST(mbarriers_tell_their_counts_and_bytes)
{
    LISTEN(.mbarrier = note_mbarrier);
    SAMPLE(.body = "__shared__ int4 s[4]; __shared__ long long b;"
                   "unsigned to = __cvta_generic_to_shared(s), at = __cvta_generic_to_shared(&b);"
                   "asm volatile(\"{ .reg .pred p; mbarrier.init.shared.b64 [%0], 1;"
                   "mbarrier.arrive.expect_tx.shared.b64 _, [%0], 64;"
                   "cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes"
                   " [%1], [%2], 64, [%0];"
                   "mbarrier.try_wait.parity.shared.b64 p, [%0], 0; }\""
                   ":: \"r\"(at), \"r\"(to), \"l\"(data));",
           .threads = 1);
    assert_string_equal(heard->str,
                        "init 1 0 0; arrive 1 64 0; lands 0 0 64; ends 0 0 0; over 0 0 0; ");
}

static void halt(G_GNUC_UNUSED void *heard, const BarrierArrivalEvent *event)
{
    grid_halt(event->warp, DEVICE_OK);
}

TEST(a_listener_can_end_the_sample)
{
    LISTEN(.barrier_arrival = halt);
    SAMPLE(.body = "fresh[0] = 1; __syncthreads(); fresh[1] = 1;");
    assert_int_equal(outcome->fresh[0], 1);
    assert_int_equal(outcome->fresh[1], 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_the_chosen_blocks_run),
        cmocka_unit_test(a_cluster_is_chosen_whole),
        cmocka_unit_test(stores_can_be_seen_and_then_undone),
        cmocka_unit_test(kept_stores_count_as_written_and_undone_ones_do_not),
        cmocka_unit_test(bad_addresses_move_nothing),
        cmocka_unit_test(accesses_come_with_their_addresses),
        cmocka_unit_test(copies_and_matrix_loads_are_accesses),
        cmocka_unit_test(batched_loads_come_one_by_one_unless_asked_for),
        cmocka_unit_test(a_listener_chooses_instructions_and_reads_their_operands),
        cmocka_unit_test(basic_blocks_lead_to_their_ptx),
        cmocka_unit_test(barriers_say_whom_they_expect),
        cmocka_unit_test(mbarriers_tell_their_counts_and_bytes),
        cmocka_unit_test(a_listener_can_end_the_sample),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
