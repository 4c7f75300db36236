#include "engine/sim/check/counters.h"

#include "engine/sim/check/async.h"
#include "engine/sim/machine/audience.h"

/* Each thread of the simulator counts on its own: its context is Counters for each line. */
typedef struct {
    Profile *profile;
    uint32_t slot;
} Counting;

ALWAYS_INLINE Counters *counters_at(void *context, const Instruction *in)
{
    return (Counters *)context + in->line;
}

/* How many 128-byte lines hold the pattern's sectors. */
static uint64_t lines_touched(const Pattern *pattern, uint64_t offset)
{
    uint64_t origin = offset / SECTOR_BYTES;
    uint64_t lowest = origin + (uint64_t)pattern->sectors[0];
    uint64_t highest = origin + (uint64_t)pattern->sectors[pattern->cost - 1];
    if (highest - lowest < pattern->cost) /* it has no gaps */
        return highest / LINE_SECTORS - lowest / LINE_SECTORS + 1;
    uint64_t lines = 1, previous = lowest / LINE_SECTORS;
    for (int i = 1; i < pattern->cost; i++) {
        uint64_t line = (origin + (uint64_t)pattern->sectors[i]) / LINE_SECTORS;
        lines += line != previous;
        previous = line;
    }
    return lines;
}

static void hear_global(void *context, const AccessEvent *event)
{
    Counters *counters = counters_at(context, event->request->in);
    const Pattern *pattern = event->pattern;
    uint8_t flags = event->request->detail->flags;
    uint64_t requests = !event->is_later_part;
    if (event->space != PTX_SPACE_CONST)
        counters->global_lines +=
            lines_touched(pattern, event->address - event->touched->allocation->base);
    if (flags & ACCESS_UNCOUNTED)
        return;
    if (event->space == PTX_SPACE_CONST) {
        counters->constant_requests += requests;
        counters->constant_addresses += pattern->distinct;
    } else if (flags & ACCESS_ATOMIC) {
        counters->global_atomic_requests += requests;
        counters->global_atomics += lane_count(pattern->key.mask);
    } else if (flags & ACCESS_WRITES) {
        counters->global_store_requests += requests;
        counters->global_store_sectors += pattern->cost;
        counters->global_store_sectors_ideal += pattern->ideal;
    } else {
        counters->global_load_requests += requests;
        counters->global_load_sectors += pattern->cost;
        counters->global_load_sectors_ideal += pattern->ideal;
    }
}

static void hear_shared(void *context, const AccessEvent *event)
{
    const Instruction *in = event->request->in;
    const Pattern *pattern = event->pattern;
    uint8_t flags = event->request->detail->flags;
    if (!access_is_counted(event->request->detail, event->address))
        return;
    Counters *counters = counters_at(context, in);
    counters->shared_wavefronts += pattern->cost;
    counters->shared_wavefronts_ideal += pattern->ideal;
    /* Shared memory cannot add floats, so the compiler makes a loop of compare-and-swap. */
    if ((flags & ACCESS_QUEUES) && in->type->kind == KIND_FLOAT)
        counters->shared_retries += pattern->cost - pattern->ideal;
    if (flags & ACCESS_ATOMIC)
        counters->shared_atomics += lane_count(pattern->key.mask);
    else if (flags & ACCESS_WRITES)
        counters->shared_store_requests++;
    else
        counters->shared_load_requests++;
}

static void hear_batch(void *context, const BatchEvent *event)
{
    const Instruction *end = event->loads + event->count;
    uint32_t base = event->address - (uint32_t)event->loads->memory.offset;
    uint64_t requests = 0; /* of the current line */
    for (const Instruction *load = event->loads; load < end; load++) {
        requests += access_is_counted(&load->memory, base + (uint32_t)load->memory.offset);
        if (load + 1 < end && load[1].line == load->line)
            continue;
        Counters *counters = counters_at(context, load);
        counters->shared_load_requests += requests;
        counters->shared_wavefronts += requests * event->pattern->cost;
        counters->shared_wavefronts_ideal += requests * event->pattern->ideal;
        requests = 0;
    }
}

static void hear_private(void *context, const AccessEvent *event)
{
    const MemoryDetail *detail = event->request->detail;
    if (event->space != PTX_SPACE_LOCAL || (detail->flags & ACCESS_UNCOUNTED))
        return;
    Counters *counters = counters_at(context, event->request->in);
    uint64_t bytes = (uint64_t)detail->width * lane_count(event->pattern->key.mask);
    if (detail->flags & ACCESS_WRITES)
        counters->local_store_bytes += bytes;
    else
        counters->local_load_bytes += bytes;
}

static void hear_barrier(void *context, const BarrierArrivalEvent *event)
{
    counters_at(context, event->in)->barriers++;
}

static void hear_exchange(void *context, const WarpEvent *event)
{
    counters_at(context, event->in)->shuffles++;
}

static void hear_async(void *context, const AsyncEvent *event)
{
    if (event->action == ASYNC_MOVED)
        counters_at(context, event->in)->async_copy_bytes += event->bytes;
}

static void hear_product(void *context, const ProductEvent *event)
{
    Counters *counters = counters_at(context, event->in);
    counters->tensor_flops += event->flops;
    counters->values[event->counter] += event->flops;
    if (event->sparse)
        counters->tensor_sparse_flops += event->flops;
    if (async_is_outstanding(event->warp, ASYNC_COPY))
        counters->tensor_overlapped_flops += event->flops;
}

/* Adds what follows from how often each basic block ran. */
static void add_tallies(const Runner *runner, Counters *lines)
{
    const DecodedKernel *kernel = runner->kernel;
    for (guint i = 0; i < kernel->counted->len; i++) {
        const CountedInstruction *counted = &g_array_index(kernel->counted, CountedInstruction, i);
        const BasicBlockCounts *tally = &runner->basic_blocks[counted->basic_block];
        lines[counted->line].warp_instructions += tally->runs;
        lines[counted->line].active_lanes += tally->lanes;
        lines[counted->line].values[counted->counter] += tally->lanes * counted->weight;
    }
    for (const Instruction *in = runner->code; in < runner->code + kernel->code->len; in++) {
        if (!in->ends_basic_block)
            continue;
        const BasicBlockCounts *tally = &runner->basic_blocks[in->jump.basic_block];
        lines[in->line].branches += tally->branches;
        lines[in->line].divergent_branches += tally->divergent_branches;
        lines[kernel_basic_block(kernel, in->jump.basic_block)->wait_line].memory_stalls +=
            tally->load_waits;
    }
}

static bool same_line(SourceLine a, SourceLine b)
{
    return a.line == b.line && a.file == b.file;
}

/* A function inlined at several places has an entry for each; the first stands for them all. */
static uint32_t first_entry(const DecodedKernel *kernel, uint32_t line)
{
    const SourceLine *places = (const SourceLine *)(void *)kernel->lines->data;
    uint32_t first = 0;
    while (!same_line(places[first], places[line]))
        first++;
    return first;
}

static char *ptx_of_line(const DecodedKernel *kernel, SourceLine place)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < kernel->counted->len; i++) {
        const CountedInstruction *counted = &g_array_index(kernel->counted, CountedInstruction, i);
        if (!same_line(g_array_index(kernel->lines, SourceLine, counted->line), place))
            continue;
        ptx_append_text(text, counted->ptx);
        g_string_append(text, ";\n");
    }
    return g_string_free(text, FALSE);
}

static int compare_lines(const void *first, const void *second)
{
    const LineProfile *a = first, *b = second;
    int by_file = g_strcmp0(a->file, b->file);
    return by_file ? by_file : (a->line > b->line) - (a->line < b->line);
}

static void fill_lines(const Grid *grid, uint32_t slot, Profile *profile)
{
    const DecodedKernel *kernel = grid->plan->kernel;
    const Launch *launch = grid->plan->launch;
    g_autofree Counters *lines = g_new0(Counters, kernel->lines->len);
    for (guint i = 0; i < grid->runners->len; i++) {
        const Runner *runner = grid->runners->pdata[i];
        const Counters *heard = runner->notes[slot];
        for (guint line = 0; line < kernel->lines->len; line++)
            counters_add(&lines[line], &heard[line]);
        add_tallies(runner, lines);
    }
    for (uint32_t i = kernel->lines->len; i-- > 0;) {
        if (first_entry(kernel, i) != i) {
            counters_add(&lines[first_entry(kernel, i)], &lines[i]);
            continue;
        }
        SourceLine place = g_array_index(kernel->lines, SourceLine, i);
        counters_add(&profile->counters, &lines[i]);
        if (lines[i].warp_instructions == 0 || !place.file)
            continue;
        LineProfile line = {.file = g_strdup(place.file),
                            .line = place.line,
                            .counters = lines[i],
                            .ptx = launch->traced ? ptx_of_line(kernel, place) : NULL};
        g_array_append_val(profile->lines, line);
    }
    g_array_sort(profile->lines, compare_lines);
}

static void *join(G_GNUC_UNUSED void *context, Runner *runner)
{
    return g_new0(Counters, runner->kernel->lines->len);
}

static void finish(void *context, const Grid *grid)
{
    const Counting *counting = context;
    counting->profile->counted = true;
    fill_lines(grid, counting->slot, counting->profile);
    counting->profile->counters.longest_block = grid->longest_block;
}

void counters_attach(GridPlan *plan, Profile *profile)
{
    Counting *counting = g_new(Counting, 1);
    counting->profile = profile;
    counting->slot = plan_listen(plan, &(Listener){.context = counting,
                                                   .global_access = hear_global,
                                                   .shared_access = hear_shared,
                                                   .private_access = hear_private,
                                                   .shared_batch = hear_batch,
                                                   .barrier_arrival = hear_barrier,
                                                   .exchange = hear_exchange,
                                                   .async = hear_async,
                                                   .product = hear_product,
                                                   .join = join,
                                                   .leave = g_free,
                                                   .finish = finish,
                                                   .free = g_free});
}
