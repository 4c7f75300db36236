/* Accesses to shared memory. */
#include "engine/sim/machine/audience.h"
#include "engine/sim/machine/cluster.h"
#include "engine/sim/vector/transfer.h"

ALWAYS_INLINE PatternKey shared_key(const MemoryDetail *detail, uint32_t mask, uint32_t address)
{
    PatternKind kind = detail->flags & ACCESS_QUEUES ? PATTERN_SHARED_QUEUE
                       : (detail->flags & ACCESS_WRITES) || detail->loads_rows
                           ? PATTERN_SHARED_STORE
                           : PATTERN_SHARED_LOAD;
    return (PatternKey){mask, detail->width, detail->counted_width, address % 4, kind};
}

ALWAYS_INLINE bool shared_fits(const Warp *warp, const MemoryDetail *detail, uint32_t address,
                               int64_t start, int64_t end)
{
    ByteRange bounds = warp->runner->shared_bounds[detail->variable + 1];
    return address + start >= bounds.start && address + end <= bounds.end &&
           (address & (detail->width - 1U)) == 0;
}

static uint32_t drop_bad_shared_lanes(Warp *warp, Request *request, uint32_t mask)
{
    FOR_ACTIVE_LANES (lane, mask) {
        uint32_t address = request->address->lane[lane] + (uint32_t)request->detail->offset;
        if (shared_fits(warp, request->detail, address, 0, request->detail->width))
            continue;
        if (!cluster_access(warp, request, lane, address)) {
            access_refuse_shared(warp, request, request_lane(request, lane), address);
            skip_lane(request, lane);
        }
        mask &= ~(1U << lane);
    }
    return mask;
}

void access_shared(Warp *warp, Request *request, uint32_t mask)
{
    const MemoryDetail *detail = request->detail;
    LastAccess *last = &warp->runner->last_accesses[pc_of(warp, request->in)];
    const Pattern *pattern;
    uint32_t address;
    for (;; mask = drop_bad_shared_lanes(warp, request, mask)) {
        if (!mask)
            return;
        address = request->address->lane[first_lane(mask)] + (uint32_t)detail->offset;
        pattern = pattern_of(warp, last, request->address, shared_key(detail, mask, address));
        if (pattern->aligned && shared_fits(warp, detail, address, pattern->start, pattern->end))
            break;
    }

    uint8_t *first = warp->block->shared.data + address;
    if (!(detail->flags & ACCESS_WRITES))
        gather(request, first, pattern);
    ANNOUNCE(warp->runner, shared_access,
             &(AccessEvent){.warp = warp,
                            .request = request,
                            .space = PTX_SPACE_SHARED,
                            .pattern = pattern,
                            .address = address});
    if (detail->flags & ACCESS_ATOMIC)
        request_apply_atomic(warp, request, pattern, mask, first);
    else if (detail->flags & ACCESS_WRITES)
        scatter(warp, request, first, pattern);
    if (detail->flags & ACCESS_OBSERVES)
        observe(warp, request, address, false);
}

/* The inner loop of every tiled kernel: runs the `mode` loads that follow and skips them. If any
 * is out of bounds, it leaves them to run one by one. */
void access_shared_batch(Warp *warp, const Instruction *in, uint32_t mask)
{
    const Instruction *first = in + 1, *end = first + in->mode;
    const Plane *addresses = planes_of(warp, first->operands[1]);
    uint32_t address = addresses->lane[first_lane(mask)] + (uint32_t)first->memory.offset;
    const Pattern *pattern = pattern_of(warp, &warp->runner->last_accesses[pc_of(warp, in)],
                                        addresses, shared_key(&first->memory, mask, address));
    int64_t start = pattern->start + in->batch.lowest, stop = pattern->end + in->batch.highest;
    ByteRange range = {(uint32_t)(address + start), (uint32_t)(address + stop)};
    if (!pattern->aligned || !shared_fits(warp, &first->memory, address, start, stop))
        return;

    const uint8_t *data = warp->block->shared.data;
    uint32_t base = address - (uint32_t)first->memory.offset;
    LaneVector poisoned = {0};
    for (const Instruction *load = first; load < end; load++) {
        Plane words;
        gather_word(&words, data + (uint32_t)(base + load->memory.offset), pattern);
        for (int i = 0; i < PLANE_VECTORS; i++)
            poisoned |= (LaneVector)(words.vector[i] == SHARED_POISON);
        plane_commit(planes_of(warp, load->operands[0]), &words, mask);
    }
    warp->next = end;
    audience_announce_batch(warp->runner, &(BatchEvent){.warp = warp,
                                                        .loads = first,
                                                        .count = in->mode,
                                                        .pattern = pattern,
                                                        .address = address,
                                                        .range = range,
                                                        .saw_poison = !is_zero(poisoned)});
}
