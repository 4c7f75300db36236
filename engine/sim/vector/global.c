/* Accesses to global and constant memory. Lanes may point into different allocations, so a request
 * is served in parts, one for each. */
#include "engine/sim/machine/watchdog.h"
#include "engine/sim/vector/transfer.h"

ALWAYS_INLINE uint64_t global_address(const Request *request, uint32_t lane)
{
    return wide_value(request->address, lane) + (uint64_t)request->detail->offset;
}

ALWAYS_INLINE bool holds(const Allocation *allocation, uint64_t address, uint8_t width)
{
    uint64_t offset = address - allocation->base;
    return offset < allocation->bytes && offset + width <= allocation->bytes &&
           (address & (width - 1U)) == 0;
}

/* NULL after a mistake has been announced. */
static TouchedAllocation *find_allocation(Warp *warp, Request *request, uint32_t lane)
{
    const GridPlan *plan = plan_of(warp);
    uint8_t width = request->detail->width;
    uint64_t address = global_address(request, lane);
    Allocation *allocation = memory_holding(&plan->simulator->memory, address, width);
    if (allocation && holds(allocation, address, width) && plan_can_reach(plan, allocation))
        return allocation_touch(warp->runner, allocation);
    access_refuse_global(warp, request, request_lane(request, lane), address);
    skip_lane(request, lane);
    return NULL;
}

/* The pattern of those lanes of `mask` that fall in the allocation, as the first one does. */
static const Pattern *global_pattern(Warp *warp, const Request *request, LastAccess *last,
                                     uint32_t mask)
{
    const Allocation *allocation = last->touched->allocation;
    uint32_t first = first_lane(mask);
    uint64_t address = global_address(request, first), offset = address - allocation->base;
    uint8_t width = request->detail->width;
    /* Offsets have 32 bits, so one pattern covers one 2 GiB stretch of addresses. */
    mask &= lanes_matching(&request->address[1], request->address[1].lane[first], UINT32_MAX) &
            lanes_matching(&request->address[0], request->address[0].lane[first], 1U << 31);
    PatternKey key = {mask, width, width, address % SECTOR_BYTES, PATTERN_GLOBAL};
    const Pattern *pattern = pattern_of(warp, last, request->address, key);
    if (pattern->aligned && (int64_t)offset + pattern->start >= 0 &&
        offset + (uint64_t)pattern->end <= allocation->bytes)
        return pattern;
    FOR_ACTIVE_LANES (lane, mask)
        if (!holds(allocation, global_address(request, lane), width))
            key.mask &= ~(1U << lane);
    return pattern_of(warp, last, request->address, key);
}

static void access_part(Warp *warp, Request *request, TouchedAllocation *touched,
                        const Pattern *pattern, bool is_later_part)
{
    const MemoryDetail *detail = request->detail;
    AccessEvent event = {.warp = warp,
                         .request = request,
                         .space =
                             detail->space == PTX_SPACE_CONST ? PTX_SPACE_CONST : PTX_SPACE_GLOBAL,
                         .pattern = pattern,
                         .address = global_address(request, first_lane(pattern->key.mask)),
                         .touched = touched,
                         .is_later_part = is_later_part};
    if (G_UNLIKELY(warp->block->watchdog.reaches))
        watchdog_note_access(warp, request->in, event.address);
    uint64_t offset = event.address - touched->allocation->base;
    uint8_t *first = touched->allocation->data + offset;
    if (!(detail->flags & ACCESS_WRITES)) {
        gather(request, first, pattern);
        ANNOUNCE(warp->runner, global_access, &event);
        return;
    }
    Journal *journal = touched_journal(warp->runner, touched);
    warp->runner->global_stores++;
    journal_save(journal, pattern, offset);
    ANNOUNCE(warp->runner, global_access, &event);
    if (detail->flags & ACCESS_ATOMIC)
        request_apply_global_atomic(warp, request, pattern, journal, offset);
    else
        scatter(warp, request, first, pattern);
}

void access_global(Warp *warp, Request *request, uint32_t mask)
{
    const MemoryDetail *detail = request->detail;
    if ((detail->flags & ACCESS_STRONG) && !warp->runner->kernel->atomics_commute &&
        !grid_await_turn(warp))
        return;
    LastAccess *last = &warp->runner->last_accesses[pc_of(warp, request->in)];
    bool is_later_part = false;
    for (uint32_t left = mask; left && !warp->runner->stopped;) {
        uint32_t lane = first_lane(left);
        if (!last->touched ||
            !holds(last->touched->allocation, global_address(request, lane), detail->width))
            last->touched = find_allocation(warp, request, lane);
        if (!last->touched) {
            left &= left - 1;
            continue;
        }
        const Pattern *pattern = global_pattern(warp, request, last, left);
        access_part(warp, request, last->touched, pattern, is_later_part);
        left &= ~pattern->key.mask;
        is_later_part = true;
    }
    if (detail->flags & ACCESS_OBSERVES) {
        uint32_t lane = first_lane(mask);
        warp_note_sight(warp, global_address(request, lane), request->words[0].lane[lane]);
        observe(warp, request, global_address(request, lane), true);
    }
}
