/* Loads, stores and atomics: each becomes a request, and goes to the memory that it addresses. */
#include "engine/sim/machine/watchdog.h"
#include "engine/sim/vector/transfer.h"

static void perform_private(Warp *warp, Request *request, PtxSpace space, uint32_t mask)
{
    LastAccess *last = &warp->runner->last_accesses[pc_of(warp, request->in)];
    PatternKey key = {.mask = mask, .width = request->detail->width, .kind = PATTERN_PRIVATE};
    uint32_t address = request->address->lane[first_lane(mask)] + (uint32_t)request->detail->offset;
    if (access_private(warp, request, space, mask))
        ANNOUNCE(warp->runner, private_access,
                 &(AccessEvent){.warp = warp,
                                .request = request,
                                .space = space,
                                .pattern = pattern_of(warp, last, request->address, key),
                                .address = address});
}

static void access_generic(Warp *warp, Request *request)
{
    uint32_t left = request->mask;
    for (uint32_t window = WINDOW_PARAM; window <= WINDOW_SHARED; window++) {
        uint32_t mask = left & lanes_matching(&request->address[1], window, UINT32_MAX);
        if (mask && window == WINDOW_SHARED)
            access_shared(warp, request, mask);
        else if (mask)
            perform_private(warp, request,
                            window == WINDOW_LOCAL ? PTX_SPACE_LOCAL : PTX_SPACE_PARAM, mask);
        left &= ~mask;
    }
    if (left)
        access_global(warp, request, left);
}

static void perform(Warp *warp, Request *request)
{
    watchdog_charge_access(warp, request);
    PtxSpace space = request->detail->space;
    if (space == PTX_SPACE_SHARED)
        access_shared(warp, request, request->mask);
    else if (space == PTX_SPACE_GENERIC)
        access_generic(warp, request);
    else if (space == PTX_SPACE_GLOBAL || space == PTX_SPACE_CONST)
        access_global(warp, request, request->mask);
    else
        perform_private(warp, request, space, request->mask);
}

/* `extra` lists the words that come back, then those that go out. */
ALWAYS_INLINE void transfer(Warp *warp, const Instruction *in, uint32_t mask, uint32_t results,
                            uint32_t sources)
{
    const Operand *operands = in->extra;
    Plane words[MAX_ACCESS_WORDS];
    Request request = {.in = in,
                       .detail = &in->memory,
                       .address = planes_of(warp, in->operands[1]),
                       .mask = mask,
                       .words = words};
    for (uint32_t i = 0; i < sources * request_words(&request); i++)
        plane_commit(&words[i], planes_of(warp, operands[results * request_words(&request) + i]),
                     ALL_LANES);
    perform(warp, &request);
    for (uint32_t i = 0; i < results * request_words(&request); i++)
        plane_commit(planes_of(warp, operands[i]), &words[i], mask);
}

static void load(Warp *warp, const Instruction *in, uint32_t mask)
{
    transfer(warp, in, mask, 1, 0);
}

static void store(Warp *warp, const Instruction *in, uint32_t mask)
{
    transfer(warp, in, mask, 0, 1);
}

static void atomic(Warp *warp, const Instruction *in, uint32_t mask)
{
    transfer(warp, in, mask, 1, 2);
}

const AccessHandlers VECTOR_NAME(vector_access, VECTOR_ISA) = {.load = load,
                                                               .store = store,
                                                               .atomic = atomic,
                                                               .load_batch = access_shared_batch,
                                                               .perform = perform};
