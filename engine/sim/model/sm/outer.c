#include "engine/sim/model/sm/outer.h"

/* DRAM's load is an average over about this many cycles. */
static const double LOAD_WINDOW = 1000;
/* L2 takes stores this many cycles ahead of the DRAM that they will need. */
static const double WRITE_BACK_LEAD = 1000;

void outer_init(Outer *outer, const Costs *costs, const GArray *regions, double crowd)
{
    *outer = (Outer){.costs = costs,
                     .regions = regions,
                     .crowd = crowd,
                     .resident = g_new0(double, regions->len)};
}

void outer_clear(Outer *outer)
{
    line_table_clear(&outer->lines);
    g_free(outer->resident);
}

static const RegionUse *use_of(const Outer *outer, uint32_t region)
{
    return region < outer->regions->len ? &g_array_index(outer->regions, RegionUse, region) : NULL;
}

bool outer_is_reread(const Outer *outer, uint32_t region)
{
    const RegionUse *use = use_of(outer, region);
    return use && use->is_reread;
}

static double next_chance(Outer *outer)
{
    return chance_of(++outer->requests);
}

/* Some lines lie in the nearer half of L2, and some in the farther. */
static double spread_of(uint64_t line, double spread)
{
    return spread * (2 * chance_of(line / (uint64_t)SLICE_LINES) - 1);
}

static bool was_evicted(Outer *outer, const LineState *state)
{
    const Costs *costs = outer->costs;
    double excess = outer->entered - state->used_at - costs->l2_kept_bytes;
    return excess > 0 &&
           next_chance(outer) * (costs->l2_lost_bytes - costs->l2_kept_bytes) < excess;
}

static LineState *use_line(Outer *outer, const OuterRequest *request, bool *evicted)
{
    const RegionUse *use = use_of(outer, request->region);
    LineState *state = line_table_get(&outer->lines, request->line);
    /* Room is made for a whole line, however little of it is wanted. One that returns from far down
     * the order of use pushes others down as a new one does. */
    bool is_new =
        !state->present || outer->entered - state->used_at > outer->costs->l2_kept_bytes / 2;
    if (is_new)
        outer->entered += outer->crowd * LINE_BYTES / (use ? use->sharers : 1);
    *evicted = state->present && was_evicted(outer, state);
    if (*evicted)
        state->present = state->dirty = 0;
    state->used_at = (float)outer->entered;
    return state;
}

/* Whether no other SM has brought in what this one has not. */
static bool is_absent(Outer *outer, uint32_t region)
{
    const RegionUse *use = use_of(outer, region);
    double room = outer->costs->l2_kept_bytes / FETCH_BYTES;
    if (use->at_random)
        return next_chance(outer) * use->pool >= MIN(outer->resident[region], room);
    return !use->read_again || use->fetches > room || outer->resident[region] < use->fetches;
}

static double dram_take(Outer *outer, double now, double cycles)
{
    double elapsed = MAX(now - outer->load_at, 0);
    outer->load = outer->load * LOAD_WINDOW / (LOAD_WINDOW + elapsed) + cycles;
    outer->load_at += elapsed;
    return server_take(&outer->dram, now, cycles);
}

/* Brings the request's sectors into L2, and gives the cycle at which an SM could have them. Gives 0
 * for sectors that were there. */
static double fetch(Outer *outer, const OuterRequest *request, double now, double *service)
{
    const Costs *costs = outer->costs;
    const RegionUse *use = use_of(outer, request->region);
    bool evicted;
    LineState *state = use_line(outer, request, &evicted);
    uint8_t wanted = fetches_of(request->sectors & ~state->present);
    state->present |= wanted;
    /* Local memory is written before it is read. */
    if (!wanted || !(use ? is_absent(outer, request->region) : evicted))
        return state->ready_at;

    double fetches = sector_count(wanted) / 2.0 / (use ? use->companions : 1);
    double fetch_cycles = use ? use->fetch_cycles : 2 * costs->dram_read_sector;
    if (use)
        outer->resident[request->region] += fetches * outer->crowd;
    outer->dram_read_bytes += fetches * FETCH_BYTES;
    outer->missed_sectors += MIN(2 * fetches, sector_count(request->sectors));
    server_take(&outer->l2, now, 2 * fetches * costs->l2_fill_sector * outer->crowd);
    *service = fetches * fetch_cycles * outer->crowd;
    double start = dram_take(outer, now, *service);
    double queueing = costs->dram_loaded * MIN(outer->load / LOAD_WINDOW, 1);
    return state->ready_at = start + costs->dram_latency +
                             spread_of(request->line, costs->dram_spread) +
                             2 * next_chance(outer) * queueing;
}

/* A skewed line is sent twice over, and a part of one takes a sector more ("copy rows"). */
static double sectors_sent(const OuterRequest *request)
{
    int sectors = sector_count(request->sectors);
    return sectors + request->skewed_share * (sectors == LINE_SECTORS ? sectors : 1);
}

OuterReply outer_read(Outer *outer, const OuterRequest *request, double in_flight)
{
    const Costs *costs = outer->costs;
    double sectors = sectors_sent(request);
    outer->read_sectors += sectors;
    double port_cycles = MAX(sectors * (request->is_bulk ? costs->bulk_port : costs->read_port), 1);
    const RegionUse *use = use_of(outer, request->region);
    /* Nsight Compute counts all of a skewed copy's sectors at L2, so those do not merge. */
    double shared_share = use && request->skewed_share == 0 ? 1 - 1 / use->companions : 0;
    double merging = 1 + (costs->l2_merging - 1) * shared_share * shared_share;
    double l2_cycles =
        MAX(sectors * costs->l2_read_sector, costs->l2_read_request) * outer->crowd / merging;
    double sent = server_take(&outer->read_port, request->now, port_cycles);
    double reached = server_take(&outer->l2, request->now, l2_cycles);
    double dram_cycles = 0, fetched = fetch(outer, request, request->now, &dram_cycles);
    double hit =
        MAX(sent, reached) + costs->l2_latency + spread_of(request->line, costs->l2_spread);
    double done = MAX(hit, fetched);
    double slowest = MAX(MAX(port_cycles, l2_cycles), dram_cycles);
    return (OuterReply){.accepted = done - costs->dram_latency - in_flight * slowest, .done = done};
}

/* Gives the cycle by which L2 has made room for the line. */
static double make_dirty(Outer *outer, const OuterRequest *request)
{
    const RegionUse *use = use_of(outer, request->region);
    bool evicted;
    LineState *state = use_line(outer, request, &evicted);
    bool is_new = !state->dirty || (use && use->scattered_writes);
    state->dirty |= request->sectors;
    state->present |= request->sectors;
    if (!is_new)
        return 0;
    double lines = use ? 1 / use->writers : 1;
    double cycles = use ? use->line_write_cycles : 0;
    if (evicted)
        cycles = MAX(cycles, LINE_SECTORS * outer->costs->dram_write_sector);
    if (cycles <= 0)
        return 0;
    outer->dram_write_bytes += lines * (use ? use->line_write_bytes : LINE_BYTES);
    return dram_take(outer, request->now, lines * cycles * outer->crowd) - WRITE_BACK_LEAD;
}

/* The SM may run ahead of L2 by a buffer of packets. */
static OuterReply buffered(const Outer *outer, double done, double cycles, double packets)
{
    return (OuterReply){.accepted = done - outer->costs->write_buffer * cycles / packets,
                        .done = done};
}

OuterReply outer_write(Outer *outer, const OuterRequest *request)
{
    const Costs *costs = outer->costs;
    int sectors = sector_count(request->sectors);
    outer->written_sectors += sectors;
    bool is_partial = request->part->bytes < sectors * SECTOR_BYTES;
    double sector_cycles = is_partial                        ? costs->l2_partial_sector
                           : request->region == LOCAL_REGION ? costs->l2_local_sector
                                                             : costs->l2_write_sector;
    double l2_cycles = MAX(sectors * sector_cycles, costs->l2_write_request) * outer->crowd;
    double packets = MAX(sectors, 2), port_cycles = packets * costs->write_port;
    double sent = server_take(&outer->write_port, request->now, port_cycles) + port_cycles;
    double taken = server_take(&outer->l2, request->now, l2_cycles) + l2_cycles;
    double room = make_dirty(outer, request);
    OuterReply reply = buffered(outer, MAX(taken, room), MAX(l2_cycles, port_cycles), packets);
    return (OuterReply){.accepted = MAX(reply.accepted, sent - port_cycles),
                        .done = MAX(reply.done, sent)};
}

OuterReply outer_atomic(Outer *outer, const OuterRequest *request, bool adds_floats, bool collides)
{
    const Costs *costs = outer->costs;
    const RegionUse *use = use_of(outer, request->region);
    int sectors = sector_count(request->sectors);
    outer->written_sectors += sectors;
    double turns = collides ? request->part->turns : sectors;
    double sent = server_take(&outer->write_port, request->now, turns * costs->write_port);

    double least_share = 1 / costs->atomic_slices;
    double slice_share = collides && use ? MAX(use->hottest_share, least_share) : least_share;
    double slice_cycles =
        turns * costs->atomic_turn - (turns == sectors ? (sectors - 1) * costs->atomic_overlap : 0);
    /* A float sum must wait for the one before it on the same word, though not on the same slice.
     */
    double word_cycles =
        adds_floats && collides && use
            ? request->part->longest_queue * costs->float_atomic_turn * use->hottest_word_share
            : 0;
    double service = MAX(slice_cycles * slice_share, word_cycles) * outer->crowd;
    double done = server_take(&outer->atomics, sent, service) + service;
    outer->colliding_cycles +=
        MAX(service - sectors * costs->atomic_turn * outer->crowd * least_share, 0);

    OuterReply reply = buffered(outer, done, service, turns);
    double dram_cycles = 0, fetched = fetch(outer, request, request->now, &dram_cycles);
    double room = make_dirty(outer, request);
    reply.accepted = MAX(MAX(reply.accepted, sent), MAX(room, fetched - 2 * costs->dram_latency));
    reply.done = MAX(done, fetched - costs->atomic_latency);
    return reply;
}
