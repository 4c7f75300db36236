/* Warp-wide memory accesses. Every load, store and atomic becomes a request, which is kept
 * in bounds, announced and carried out. */
#pragma once

#include "engine/sim/machine/state.h"

enum { MAX_ACCESS_WORDS = 8 };

struct Request {
    const Instruction *in;      /* for its line and, in an atomic, its operation */
    const MemoryDetail *detail; /* usually the instruction's own */
    const Plane *address;       /* one plane for shared memory, else two */
    uint32_t mask;
    /* The data, a plane for each 4 bytes. An atomic finds its operands here, one after the other,
     * and leaves the old value. Lanes that fault load zeros. */
    Plane *words;
    /* With ACCESS_BULK: the thread that it belongs to, and the operation of a reduction. */
    uint32_t bulk_lane;
    const Instruction *operation;
};

/* The thread that answers for a lane of the request. */
ALWAYS_INLINE uint32_t request_lane(const Request *request, uint32_t lane)
{
    return request && (request->detail->flags & ACCESS_BULK) ? request->bulk_lane : lane;
}

ALWAYS_INLINE uint32_t request_words(const Request *request)
{
    return (request->detail->width + 3U) / 4;
}

/* One lane's first or second operand of an atomic. */
ALWAYS_INLINE uint64_t request_operand(const Request *request, size_t index, uint32_t lane)
{
    return request->detail->width > 4 ? wide_value(&request->words[2 * index], lane)
                                      : request->words[index].lane[lane];
}

/* Moves one lane's data between a request and memory. */
void request_load_lane(Request *request, uint32_t lane, const uint8_t *from);
void request_store_lane(const Request *request, uint32_t lane, uint8_t *to);
void request_apply_atomic_lane(Warp *warp, Request *request, uint32_t lane, uint8_t *at);
/* Carries out an atomic's lanes in order; the pattern's first lane is at `first`. */
void request_apply_atomic(Warp *warp, Request *request, const Pattern *pattern, uint32_t mask,
                          uint8_t *first);

/* The same in global memory, where other threads of the simulator may be at work. */
void request_apply_global_atomic(Warp *warp, Request *request, const Pattern *pattern,
                                 Journal *journal, uint64_t offset);

/* Local memory and kernel parameters, which no other thread can change. False after a fault. */
bool access_private(Warp *warp, Request *request, PtxSpace space, uint32_t mask);

/* Announce that one lane's address is bad, and halt the launch if the hardware would fault. */
void access_refuse_global(Warp *warp, const Request *request, uint32_t lane, uint64_t address);
void access_refuse_shared(Warp *warp, const Request *request, uint32_t lane, uint32_t address);

TouchedAllocation *allocation_touch(Runner *runner, Allocation *allocation);
/* Made for the first store of an attempt. */
Journal *touched_journal(Runner *runner, TouchedAllocation *touched);

/* The memory at a generic address, unchecked and uncounted, and how many bytes follow there.
 * NULL for a bad address. */
const uint8_t *access_peek(Warp *warp, uint32_t lane, uint64_t address, size_t *available);

/* The cached pattern with these offsets. */
Pattern *pattern_find(Runner *runner, const Plane *offsets, PatternKey key);
