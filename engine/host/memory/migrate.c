#include "engine/host/memory/migrate.h"

#include "engine/base/numbers.h"

#include <sys/mman.h>

/* The driver moves more at a time as an access pattern goes on, up to 2 MB. */
enum { LARGEST_GRANULE = 2 << 20, GRANULES_WANTED = 256 };

static uint16_t place_bit(int place)
{
    return 1 << (place - PLACE_HOST);
}

static int first_holder(uint16_t holders)
{
    return holders ? g_bit_nth_lsf(holders, -1) + PLACE_HOST : PLACE_HOST;
}

void migrate_open(const Memory *memory, MemoryArea *area)
{
    area->granule_bytes = memory->page_bytes;
    while (area->granule_bytes < MIN(LARGEST_GRANULE, area->bytes / GRANULES_WANTED))
        area->granule_bytes *= 2;
    area->holders = g_new0(uint16_t, divide_up(area->bytes, area->granule_bytes));
}

int area_place(const MemoryArea *area, Address address)
{
    if (area_is_managed(area))
        return first_holder(area->holders[(address - area->address) / area->granule_bytes]);
    return area_is_on_device(area) ? area->gpu : PLACE_HOST;
}

int migrate_host_protection(const MemoryArea *area, uint64_t offset)
{
    uint16_t holders = area->holders[offset / area->granule_bytes];
    if (holders == place_bit(PLACE_HOST))
        return PROT_READ | PROT_WRITE;
    return holders & place_bit(PLACE_HOST) ? PROT_READ : PROT_NONE;
}

void migrate_range(Memory *memory, MemoryArea *area, Migration migration, Workload *moves)
{
    uint64_t size = area->granule_bytes;
    OffsetRange range = migration.range;
    uint16_t wanted = place_bit(migration.place);
    bool duplicates = area->read_mostly && !migration.writes;
    for (uint64_t i = range.start / size; range.start < range.end && i * size < range.end; i++) {
        uint16_t *holders = &area->holders[i];
        if (*holders && !(*holders & wanted))
            workload_add_transfer(moves,
                                  (Transfer){first_holder(*holders), migration.place,
                                             MIN(size, area->bytes - i * size), migration.pace});
        *holders = (duplicates ? *holders : 0) | wanted;
    }
    area_mark_stale(memory, area);
}

void migrate_populate(Memory *memory, MemoryArea *area, OffsetRange range, int place)
{
    for (uint64_t i = range.start / area->granule_bytes; i * area->granule_bytes < range.end; i++)
        area->holders[i] = area->holders[i] ? area->holders[i] : place_bit(place);
    area_mark_stale(memory, area);
}

bool migrate_describe(Workload *moves, const char *name)
{
    if (moves->transfer_count == 0)
        return false;
    Activity *activity = &moves->activity;
    *activity = (Activity){.kind = ACTIVITY_MIGRATION,
                           .gpu = MAX(moves->transfers[0].from, 0),
                           .launch = -1,
                           .from = moves->transfers[0].from,
                           .to = moves->transfers[0].to};
    g_strlcpy(activity->name, name, sizeof activity->name);
    for (int i = 0; i < moves->transfer_count; i++)
        activity->bytes += moves->transfers[i].bytes;
    return true;
}
