/* The address space of all simulated GPUs. Allocations lie far apart and addresses are never
 * reused, so a stray address still tells which array it missed, or which freed one it named. */
#pragma once

#include "engine/device/device.h"
#include "engine/sim/memory/addresses.h"
#include "engine/sim/memory/pattern.h"

enum { HOST_MEMORY = -1 };

typedef struct {
    DevicePtr base;
    uint64_t bytes;
    uint8_t *data; /* NULL once freed */
    int gpu;       /* or HOST_MEMORY */
    char *name;    /* may be NULL */
    int element_bytes;
    Rows rows;

    uint32_t *written;       /* a bit for each byte; NULL for host memory */
    uint64_t written_prefix; /* every byte below this has been written */
    bool unwritten_is_zero;
} Allocation;

typedef struct {
    GPtrArray *allocations; /* by address */
    DevicePtr next;
    uint64_t used[MAX_GPUS];
    uint64_t gpu_limit, total_limit;
} AddressSpace;

void memory_init(AddressSpace *space, uint64_t gpu_limit, uint64_t total_limit);
void memory_clear(AddressSpace *space);

/* Zeroed and unwritten; NULL when a limit is reached. */
Allocation *memory_allocate(AddressSpace *space, const AllocationRequest *request);
/* Puts back an allocation of another address space, at its old `base`, as device memory even if it
 * was the host's. It is zeroed and unwritten, or freed unless `is_live`. NULL if there is no room.
 */
Allocation *memory_restore(AddressSpace *space, DevicePtr base, const AllocationRequest *request,
                           bool is_live);
bool memory_map(AddressSpace *space, DevicePtr address, void *data, uint64_t bytes);
bool memory_release(AddressSpace *space, DevicePtr address);

/* The allocation, live or freed, that holds `address` or was narrowly missed by it. */
Allocation *memory_nearest(const AddressSpace *space, DevicePtr address);
/* The live allocation that holds the whole range. */
Allocation *memory_holding(const AddressSpace *space, DevicePtr address, uint64_t bytes);

void allocation_mark(Allocation *allocation, uint64_t offset, uint64_t bytes, bool written);
/* Marks as written the pattern's lanes in `mask`. Its first lane is at `offset`. */
void allocation_mark_lanes(Allocation *allocation, const Pattern *pattern, uint32_t mask,
                           uint64_t offset);
/* The first offset in [start, end) that is, or is not, written; else `end`. */
uint64_t allocation_find(const Allocation *allocation, uint64_t start, uint64_t end, bool written);
void allocation_extend_prefix(Allocation *allocation);

/* Zeroed memory that costs nothing until it is touched; NULL when there is no room. */
void *pages_reserve(uint64_t bytes);
/* The same for the simulator's own tables, without which it cannot go on. */
void *pages_require(uint64_t bytes);
void pages_release(void *pages, uint64_t bytes);
