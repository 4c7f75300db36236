#include "engine/sim/machine/gather.h"

#include "engine/sim/machine/watchdog.h"

typedef struct {
    Party *parties;
    int count;
    uint32_t present;
    uint32_t named; /* the live lanes that those present ask for */
} Gathering;

static uint32_t missing_lanes(const Gathering *gathering)
{
    return gathering->named & ~gathering->present;
}

static void add_party(Warp *warp, Gathering *gathering, Party party)
{
    const Plane *members = planes_of(warp, party.in->operands[MEMBER_MASK]);
    uint32_t named = 0, unnamed_callers = 0;
    FOR_LANES (lane) {
        uint32_t caller = party.mask & lane_bits.lane[lane];
        named |= caller ? members->lane[lane] : 0;
        unnamed_callers |= caller & ~members->lane[lane];
    }
    if (unnamed_callers)
        mistake_announce(
            warp,
            (Mistake){.kind = MISTAKE_UNNAMED_CALLER, .in = party.in, .lanes = unnamed_callers});
    gathering->parties[gathering->count++] = party;
    gathering->present |= party.mask;
    gathering->named |= named & warp->alive;
}

/* A path with some of the `wanted` lanes that waits at the same kind of instruction, or NULL. */
static const Path *find_partner(const Warp *warp, const Instruction *in, uint32_t wanted)
{
    for (const Path *path = warp->paths; path < warp->paths + warp->path_count; path++) {
        const Instruction *other = &warp->runner->code[path->pc];
        bool same_kind = other->run == in->run && other->mode == in->mode;
        if (path->state == PATH_AWAITS_LANES && (path->mask & wanted) && same_kind)
            return path;
    }
    return NULL;
}

static void release_partners(Warp *warp, uint32_t present)
{
    for (uint32_t i = warp->path_count; i-- > 0;)
        if (warp->paths[i].mask & present)
            warp_release_path(warp, i);
}

int warp_gather(Warp *warp, const Instruction *in, uint32_t mask, Party parties[WARP_SIZE])
{
    watchdog_charge(warp, WORK_OF_EXCHANGE);
    Gathering gathering = {.parties = parties};
    add_party(warp, &gathering, (Party){in, mask});
    /* Each newcomer may name further lanes. */
    while (missing_lanes(&gathering)) {
        const Path *partner = find_partner(warp, in, missing_lanes(&gathering));
        if (!partner)
            break;
        add_party(warp, &gathering, (Party){&warp->runner->code[partner->pc], partner->mask});
    }

    uint32_t absent = missing_lanes(&gathering);
    if (absent && !warp->gave_up) {
        warp_park(warp, in, mask, PATH_AWAITS_LANES, 0);
        return 0;
    }
    if (absent)
        mistake_announce(warp, (Mistake){.kind = MISTAKE_ABSENT_LANE,
                                         .in = in,
                                         .lanes = mask,
                                         .other.lane = first_lane(absent)});
    warp->gave_up = false;
    if (gathering.count > 1)
        release_partners(warp, gathering.present);
    return gathering.count;
}
