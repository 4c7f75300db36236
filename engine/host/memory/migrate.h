/* Managed memory has one copy of its bytes, which host and device share. This part only tracks
 * where the pages would be, a granule at a time, to count and time their migration. A granule that
 * nobody has touched is nowhere, and its first touch moves nothing. */
#pragma once

#include "engine/host/memory/memory.h"

/* Offsets in an area. */
typedef struct {
    uint64_t start, end;
} OffsetRange;

typedef struct {
    OffsetRange range;
    bool writes;
    int place; /* where the pages are wanted */
    Pace pace;
} Migration;

void migrate_open(const Memory *memory, MemoryArea *area);

/* Moves the pages that hold a range, and adds the transfers to `moves`. */
void migrate_range(Memory *memory, MemoryArea *area, Migration migration, Workload *moves);

/* Puts the pages of a range that nobody has touched at `place`. */
void migrate_populate(Memory *memory, MemoryArea *area, OffsetRange range, int place);

/* Makes an activity of the transfers, for the timeline. False if there are none. */
bool migrate_describe(Workload *moves, const char *name);

/* What host code may do at an offset without a migration, as mprotect's flags. */
int migrate_host_protection(const MemoryArea *area, uint64_t offset);

/* Where the bytes at an address of any kind of memory are, for the model of time. */
int area_place(const MemoryArea *area, Address address);
