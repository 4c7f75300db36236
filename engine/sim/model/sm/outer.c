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
    line_table_clear(&outer->slices);
    g_free(outer->resident);
}

static const RegionUse *use_of(const Outer *outer, uint32_t region)
{
    return region < outer->regions->len ? &g_array_index(outer->regions, RegionUse, region) : NULL;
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

static LineState *use_line(Outer *outer, uint64_t line, bool *evicted)
{
    LineState *state = line_table_get(&outer->lines, line);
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
    if (use->scattered)
        return next_chance(outer) * use->fetches >= MIN(outer->resident[region], room);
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
    LineState *state = use_line(outer, request->line, &evicted);
    uint8_t wanted = fetches_of(request->sectors & ~state->present);
    state->present |= wanted;
    /* Local memory is written before it is read. */
    if (!wanted || !(use ? is_absent(outer, request->region) : evicted))
        return state->ready_at;

    double fetches = sector_count(wanted) / 2.0 / (use ? use->companions : 1);
    double fetch_cycles = use ? use->fetch_cycles : 2 * costs->dram_read_sector;
    if (use)
        outer->resident[request->region] += fetches * outer->crowd;
    outer->entered += fetches * outer->crowd * FETCH_BYTES;
    outer->dram_read_bytes += fetches * FETCH_BYTES;
    outer->missed_sectors += MIN(2 * fetches, sector_count(request->sectors));
    *service = fetches * fetch_cycles * outer->crowd;
    double start = dram_take(outer, now, *service);
    double queueing = costs->dram_loaded * MIN(outer->load / LOAD_WINDOW, 1);
    return state->ready_at = start + costs->dram_latency +
                             spread_of(request->line, costs->dram_spread) +
                             2 * next_chance(outer) * queueing;
}

OuterReply outer_read(Outer *outer, const OuterRequest *request, double in_flight)
{
    const Costs *costs = outer->costs;
    int sectors = sector_count(request->sectors);
    outer->read_sectors += sectors;
    double port_cycles = MAX(sectors * (request->is_bulk ? costs->bulk_port : costs->read_port), 1);
    double l2_cycles = MAX(sectors * costs->l2_read_sector, costs->l2_read_request) * outer->crowd;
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
    LineState *state = use_line(outer, request->line, &evicted);
    bool is_new = !state->dirty, was_absent = !state->present;
    state->dirty |= request->sectors;
    state->present |= request->sectors;
    if (!is_new)
        return 0;
    double lines = use ? 1 / use->writers : 1;
    outer->entered += was_absent ? lines * outer->crowd * LINE_BYTES : 0;
    double cycles = use       ? use->line_write_cycles
                    : evicted ? LINE_SECTORS * outer->costs->dram_write_sector
                              : 0;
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
    double sector_cycles = is_partial ? costs->l2_partial_sector : costs->l2_write_sector;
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
    double cycles = turns * costs->atomic_turn;
    if (adds_floats && collides)
        cycles = MAX(cycles, request->part->longest_queue * costs->float_atomic_turn);

    double sent = server_take(&outer->write_port, request->now, turns * costs->write_port);
    double spread_cycles = cycles * outer->crowd / costs->atomic_slices;
    double done = server_take(&outer->atomics, sent, spread_cycles) + spread_cycles;
    double rivals = collides && use ? CLAMP(use->atomic_rivals, 1, outer->crowd) : 1;
    LineState *slice = line_table_get(&outer->slices, request->line / SLICE_LINES);
    slice->ready_at = MAX(slice->ready_at, sent) + cycles * rivals;
    slice->used_at += (float)(cycles * rivals);
    outer->hottest_slice = MAX(outer->hottest_slice, slice->used_at);
    done = MAX(done, slice->ready_at);

    /* Slices work side by side, so the buffer holds packets for several of them. */
    double side_by_side = MIN(outer->slices.count, costs->atomic_slices);
    OuterReply reply =
        buffered(outer, done, MAX(spread_cycles, cycles * rivals / side_by_side), turns);
    double dram_cycles = 0, fetched = fetch(outer, request, request->now, &dram_cycles);
    double room = make_dirty(outer, request);
    reply.accepted = MAX(MAX(reply.accepted, sent), MAX(room, fetched - 2 * costs->dram_latency));
    reply.done = MAX(done, fetched - costs->l2_latency);
    return reply;
}
