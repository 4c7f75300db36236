#include "engine/sim/model/latency.h"

#include "engine/sim/machine/audience.h"
#include "engine/sim/vector/vector.h"

enum { WAYS = 8, SECTOR_BITS = LINE_BYTES / SECTOR_BYTES };

/* Each set lists its lines, most recently used first: the line's number above its sector mask. */
typedef struct {
    uint64_t (*sets)[WAYS];
    uint64_t set_count;
} Cache;

/* A block's note, made when a load first needs it. */
typedef struct {
    Cache l1, l2;
} Caches;

typedef struct {
    const DecodedKernel *kernel;
    uint32_t slot;
} Latency;

static Cache cache_new(uint64_t bytes)
{
    /* An odd number of sets spreads strides that are powers of two, as the hardware's hash does. */
    uint64_t set_count = bytes / LINE_BYTES / WAYS | 1;
    return (Cache){pages_require(set_count * sizeof(uint64_t[WAYS])), set_count};
}

static Caches *caches_new(const GridPlan *plan)
{
    const GpuModel *model = &plan->simulator->device.model;
    Caches *caches = g_new(Caches, 1);
    *caches = (Caches){cache_new((uint64_t)model->l1_kb * 1024 - plan->shared_bytes),
                       cache_new((uint64_t)model->l2_mb << 20)};
    return caches;
}

static void caches_free(Caches *caches)
{
    pages_release(caches->l1.sets, caches->l1.set_count * sizeof *caches->l1.sets);
    pages_release(caches->l2.sets, caches->l2.set_count * sizeof *caches->l2.sets);
    g_free(caches);
}

/* Returns whether the address's sector was there already. */
static bool cache_touch(Cache *cache, uint64_t address)
{
    uint64_t line = address / LINE_BYTES, sector = 1U << address / SECTOR_BYTES % SECTOR_BITS;
    uint64_t *set = cache->sets[line % cache->set_count];
    size_t way = 0;
    while (way < WAYS - 1 && set[way] >> SECTOR_BITS != line)
        way++;
    uint64_t entry = set[way] >> SECTOR_BITS == line ? set[way] : line << SECTOR_BITS;
    memmove(set + 1, set, way * sizeof *set);
    set[0] = entry | sector;
    return entry & sector;
}

static uint32_t global_latency(const Latency *latency, Warp *warp, uint64_t address)
{
    void **note = &warp->block->notes[latency->slot];
    if (!*note)
        *note = caches_new(plan_of(warp));
    Caches *caches = *note;
    if (cache_touch(&caches->l1, address))
        return L1_LATENCY;
    return cache_touch(&caches->l2, address) ? L2_LATENCY : DRAM_LATENCY;
}

static bool is_timed_load(void *context, const Instruction *in,
                          G_GNUC_UNUSED const PtxInstruction *ptx)
{
    PtxSpace space = in->memory.space;
    return in->run == ((const Latency *)context)->kernel->access->load &&
           (space == PTX_SPACE_GLOBAL || space == PTX_SPACE_GENERIC || space == PTX_SPACE_SHARED);
}

static void hear_load(void *context, const InstructionEvent *event)
{
    const MemoryDetail *detail = &event->in->memory;
    const Plane *addresses = planes_of(event->warp, event->in->operands[1]);
    bool is_shared = detail->space == PTX_SPACE_SHARED;
    uint32_t slowest = SHARED_LATENCY;
    FOR_ACTIVE_LANES (lane, is_shared ? 0 : event->lanes) {
        uint64_t address = wide_value(addresses, lane) + (uint64_t)detail->offset;
        uint32_t cycles = address >> 32 == WINDOW_SHARED
                              ? SHARED_LATENCY
                              : global_latency(context, event->warp, address);
        slowest = MAX(slowest, cycles);
    }
    /* The other loads overlap an earlier one: they fill the caches but take no time. */
    if (event->lanes && (is_shared || detail->starts_round))
        event->warp->waited_cycles += slowest;
}

static void hear_block_end(void *context, const BlockEvent *event)
{
    Caches *caches = g_steal_pointer(&event->block->notes[((const Latency *)context)->slot]);
    if (caches)
        caches_free(caches);
}

void latency_attach(GridPlan *plan)
{
    Latency *latency = g_new(Latency, 1);
    latency->kernel = plan->kernel;
    latency->slot = plan_listen(plan, &(Listener){.context = latency,
                                                  .block_end = hear_block_end,
                                                  .instruction = hear_load,
                                                  .wants_instruction = is_timed_load,
                                                  .free = g_free});
}
