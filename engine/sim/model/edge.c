#include "engine/sim/model/edge.h"

#include "engine/sim/model/estimate.h"

#include <math.h>

/* A busy block has at least so many times an idle one's load. */
static const double CONTRAST = 3;
/* The search ends when the blocks in doubt are one in so many of the busy ones. */
enum { PRECISION = 8 };
enum { MOST_LOADS = 1 << 18 };

typedef struct {
    double least, most;
} LoadRange;

static const BlockRecord *record_at(const GPtrArray *records, guint index)
{
    return records->pdata[index];
}

static LoadRange range_of(const float *totals, guint first, guint end)
{
    LoadRange range = {INFINITY, 0};
    for (guint i = first; i < end; i++)
        range = (LoadRange){MIN(range.least, totals[i]), MAX(range.most, totals[i])};
    return range;
}

bool edge_find(const GPtrArray *records, uint32_t grid_blocks, Edge *edge)
{
    g_autofree float *totals = g_new(float, records->len);
    for (guint i = 0; i < records->len; i++)
        totals[i] = block_record_load(record_at(records, i)).total;
    for (guint split = 1; split < records->len; split++) {
        LoadRange before = range_of(totals, 0, split),
                  after = range_of(totals, split, records->len);
        bool is_busy_before = before.most > after.most;
        double busy = is_busy_before ? before.least : after.least;
        double idle = MAX(is_busy_before ? after.most : before.most, 1);
        if (busy < CONTRAST * idle)
            continue;
        *edge = (Edge){.grid_blocks = grid_blocks,
                       .before = record_at(records, split - 1)->index,
                       .after = record_at(records, split)->index,
                       .is_busy_before = is_busy_before,
                       .threshold = sqrt(busy * idle)};
        return true;
    }
    return false;
}

bool edge_next_probe(const Edge *edge, uint32_t *block)
{
    uint32_t in_doubt = edge->after - edge->before - 1;
    uint32_t busy = edge->is_busy_before ? edge->before + 1 : edge->grid_blocks - edge->after;
    *block = edge->before + (in_doubt + 1) / 2;
    return in_doubt > busy / PRECISION;
}

bool edge_narrow(Edge *edge, uint32_t block, double load)
{
    g_assert(edge->before < block && block < edge->after);
    bool is_busy = load > edge->threshold;
    *(is_busy == edge->is_busy_before ? &edge->before : &edge->after) = block;
    return is_busy;
}

/* Repeats the loads of some records evenly over a part of the grid. */
static void spread(const GPtrArray *records, guint first, guint end, BlockLoad *loads,
                   uint64_t count)
{
    for (guint i = 0; i < end - first; i++) {
        BlockLoad load = block_record_load(record_at(records, first + i));
        for (uint64_t at = i * count / (end - first); at < (i + 1) * count / (end - first); at++)
            loads[at] = load;
    }
}

BlockLoad *edge_loads(const Edge *edge, const GPtrArray *records, uint64_t *count)
{
    guint split = 0;
    while (record_at(records, split)->index <= edge->before)
        split++;
    *count = MIN(edge->grid_blocks, MOST_LOADS);
    uint64_t blocks_before = ((uint64_t)edge->before + 1 + edge->after) / 2;
    uint64_t loads_before = CLAMP(blocks_before * *count / edge->grid_blocks, 1, *count - 1);
    BlockLoad *loads = g_new(BlockLoad, *count);
    spread(records, 0, split, loads, loads_before);
    spread(records, split, records->len, loads + loads_before, *count - loads_before);
    return loads;
}
