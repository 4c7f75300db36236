#include "engine/sim/unset/search.h"

#include "engine/compile/twin.h"
#include "engine/sim/load/kernel.h"
#include "engine/sim/machine/control.h"
#include "engine/sim/run/sample.h"
#include "engine/sim/unset/tracker.h"

enum {
    ALLOWANCE = 200000, /* warp instructions in one sample */
    /* Once an unset value has been computed with, the blocks under way get longer to show whether
     * it matters. */
    EXTENDED_ALLOWANCE = 100 * ALLOWANCE,
    MOST_CLUSTERS = 64,
    FIRST_LAUNCHES = 8, /* of a kernel; later ones are searched ever more rarely */
};

/* What is kept of a kernel from launch to launch. */
typedef struct {
    uint64_t launches;
    bool has_mistake;
} History;

static void block_taints_free(void *pointer)
{
    BlockTaints *block = pointer;
    for (WarpTaints *warp = block->warps; warp < block->warps + block->warp_count; warp++) {
        for (uint32_t i = 0; i < block->register_count; i++)
            g_free(warp->registers[i].lanes);
        g_free(warp->registers);
        memory_taint_free(&warp->stacks);
    }
    memory_taint_free(&block->shared);
    g_free(block);
}

static BlockTaints *block_taints_new(const Tracker *tracker, Block *block)
{
    const GridPlan *plan = plan_of(block->warps);
    BlockTaints *taints = g_malloc0(sizeof *taints + plan->warp_count * sizeof(WarpTaints));
    taints->warp_count = plan->warp_count;
    taints->register_count = tracker->variables->register_count;
    memory_taint_init(&taints->shared, plan->shared_bytes);
    for (uint32_t i = 0; i < plan->warp_count; i++) {
        taints->warps[i].registers = g_new0(RegisterTaint, taints->register_count + 1);
        memory_taint_init(&taints->warps[i].stacks, (size_t)WARP_SIZE * plan->kernel->stack_bytes);
        block->warps[i].notes[TRACKER_SLOT] = &taints->warps[i];
    }
    return block->notes[TRACKER_SLOT] = taints;
}

static void hear_block_start(void *context, const BlockEvent *event)
{
    Tracker *tracker = context;
    Block *block = event->block;
    if (!block->notes[TRACKER_SLOT])
        g_ptr_array_add(tracker->blocks, block_taints_new(tracker, block));
    BlockTaints *taints = block->notes[TRACKER_SLOT];
    memory_taint_clear(&taints->shared, 0, taints->shared.bytes);
    for (uint32_t i = 0; i < taints->warp_count; i++)
        frames_begin(tracker, &block->warps[i]);
}

static void check_operands(const Step *step, const GArray *registers, Sink sink)
{
    uint32_t lanes = tainted_lanes(step, registers);
    if (lanes)
        verdict_report(step, first_lane(lanes),
                       joined_taint(step, registers, first_lane(lanes)).source, sink, NULL);
}

static void enforce_allowance(const Tracker *tracker, Warp *warp)
{
    bool has_lead = tracker->uses->len > 0 && g_hash_table_size(tracker->reported) == 0;
    if (has_lead && tracker->work < EXTENDED_ALLOWANCE)
        sample_end_early(plan_of(warp));
    else
        grid_halt(warp, DEVICE_TIMEOUT);
}

/* Host code could see such a store before it is undone. */
static bool may_signal_host(const Step *step)
{
    const MemoryDetail *detail = &step->in->memory;
    if (step->rule->kind != RULE_STORE || !(detail->flags & ACCESS_STRONG) || !step->lanes ||
        (detail->space != PTX_SPACE_GENERIC && detail->space != PTX_SPACE_GLOBAL))
        return false;
    uint64_t address =
        wide_value(planes_of(step->warp, step->in->operands[1]), first_lane(step->lanes));
    const Allocation *allocation = memory_holding(&plan_of(step->warp)->simulator->memory,
                                                  address + (uint64_t)detail->offset, 1);
    return allocation && allocation->gpu == HOST_MEMORY;
}

static void hear_instruction(void *context, const InstructionEvent *event)
{
    Tracker *tracker = context;
    Step step = tracker_step(tracker, event->warp, event->in, event->lanes);
    const Rule *rule = step.rule;
    if (rule->ptx->guard >= 0 || step.taints->choosing)
        guards_follow(&step);
    check_operands(&step, rule->addresses, SINK_ADDRESS);
    if (rule->kind == RULE_BRANCH)
        check_operands(&step, rule->sources, SINK_BRANCH);
    if (rule->is_printed)
        check_operands(&step, rule->sources, SINK_PRINT);
    bool moves_frames =
        rule->kind == RULE_CALL || rule->kind == RULE_RETURN || rule->kind == RULE_DECLARE;
    if (step.lanes)
        (moves_frames ? frames_follow : registers_follow)(&step);
    if (may_signal_host(&step))
        grid_halt(event->warp, DEVICE_TIMEOUT);
    else if (++tracker->work > ALLOWANCE)
        enforce_allowance(tracker, event->warp);
}

static bool wants_instruction(G_GNUC_UNUSED void *context, const Instruction *in,
                              const PtxInstruction *ptx)
{
    return rule_applies_at(in, ptx);
}

static void run_sample(Tracker *tracker, const Launch *launch, const uint32_t *clusters,
                       uint32_t count)
{
    Listener listener = {.context = tracker,
                         .block_start = hear_block_start,
                         .instruction = hear_instruction,
                         .wants_instruction = wants_instruction,
                         .global_access = memory_hear_access,
                         .shared_access = memory_hear_access,
                         .private_access = memory_hear_access,
                         .exchange = registers_hear_exchange};
    tracker->work = 0;
    sample_run(launch, &(Sample){clusters, count, &listener, STORES_UNDONE});
    g_ptr_array_set_size(tracker->blocks, 0);
}

/* The last block has the ragged edges, so it gets an allowance of its own. */
static void run_samples(Tracker *tracker, const Launch *launch)
{
    uint64_t total = sample_cluster_count(launch);
    uint32_t clusters[MOST_CLUSTERS], count = (uint32_t)MIN(total, MOST_CLUSTERS);
    for (uint32_t i = 0; i < count; i++)
        clusters[i] = (uint32_t)(i * (total - 1) / MAX(count - 1, 1));
    run_sample(tracker, launch, clusters, count);
    if (count > 1 && tracker->work > ALLOWANCE)
        run_sample(tracker, launch, &clusters[count - 1], 1);
}

/* Says whether it found any. */
static bool search_twin(const ModuleTwin *twin, Launch launch, Findings *findings)
{
    launch.module = twin->module;
    KernelInfo renamed = *launch.kernel;
    renamed.symbol = (char *)twin_symbol(twin->module->ptx, renamed.symbol);
    launch.kernel = &renamed;
    const DecodedKernel *kernel = module_kernel(twin->module, launch.gpu, renamed.symbol);
    if (!kernel)
        return false;
    Tracker tracker = {.kernel = kernel,
                       .variables = own_variables_new(twin, kernel),
                       .rules = g_new0(Rule *, kernel->counted->len + 1),
                       .uses = g_array_new(FALSE, FALSE, sizeof(SourceLine)),
                       .blocks = g_ptr_array_new_with_free_func(block_taints_free),
                       .reported = g_hash_table_new(NULL, NULL),
                       .findings = findings};
    run_samples(&tracker, &launch);
    bool found = g_hash_table_size(tracker.reported) > 0;
    for (guint i = 0; i < kernel->counted->len; i++)
        rule_free(tracker.rules[i]);
    g_free(tracker.rules);
    own_variables_free(tracker.variables);
    g_array_unref(tracker.uses);
    g_ptr_array_unref(tracker.blocks);
    g_hash_table_unref(tracker.reported);
    return found;
}

static History *history_of(const Launch *launch)
{
    GHashTable **all = &launch->module->searches;
    *all = *all ?: g_hash_table_new_full(NULL, NULL, NULL, g_free);
    if (!g_hash_table_contains(*all, launch->kernel))
        g_hash_table_insert(*all, (void *)launch->kernel, g_new0(History, 1));
    return g_hash_table_lookup(*all, launch->kernel);
}

void unset_search(const Launch *launch, Findings *findings)
{
    if (!findings || !program_may_leave_unset(launch->module->program))
        return;
    History *history = history_of(launch);
    uint64_t number = ++history->launches;
    bool is_due = number <= FIRST_LAUNCHES || (number & (number - 1)) == 0;
    const ModuleTwin *twin = is_due && !history->has_mistake ? twin_of(launch->module) : NULL;
    if (twin)
        history->has_mistake = search_twin(twin, *launch, findings);
}
