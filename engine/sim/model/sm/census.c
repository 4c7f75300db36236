#include "engine/sim/model/sm/census.h"

#include "engine/sim/model/sm/lines.h"

#include <math.h>

/* Blocks sweep through an allocation if their numbers and their addresses correlate this well. */
static const double SWEEP_CORRELATION = 0.9;
/* The share of an allocation over which one block reaches, if it reads at random. */
static const double RANDOM_REACH = 0.125;
static const double DENSE_SHARE = 0.75, MANY_SHARERS = 8, REREADS = 4;

typedef struct {
    uint64_t start, end;
} Span;

typedef struct {
    double count, x, y, xx, xy, yy;
} Correlation;

/* Atomics, by slice of L2 or by word. */
typedef struct {
    double places, count, hottest;
} Heat;

/* The sample's use of one allocation. */
typedef struct {
    Span read, written, words_span; /* the last, of the first words of atomics */
    double read_lines, fetches, read_sectors;
    double read_bytes; /* however often each was read */
    double written_lines, written_sectors, written_bytes;
    Heat slices, words;
    int atomic_width;
    double stored_lines, scattered_stored_lines;
    double opening_bytes; /* of each warp's first read */
    Span block_opening;   /* of those of the current block */
    double opening_spans; /* the bytes of each block's, summed */
    Span block_read;      /* of all the current block's reads */
    double read_spans;    /* likewise summed */
    const WarpRecord *last_reader;
    double requested_lines, scattered_lines;
    double counted_sectors;        /* that the whole grid read from DRAM; 0 when unknown */
    double block_sum, block_count; /* of the lines that the current block reads */
    Correlation sweep;
} Tally;

typedef struct {
    GArray *tallies;
    LineTable lines, slices, words;
} Census;

static void span_add(Span *span, uint64_t start, uint64_t end)
{
    if (end == 0)
        return;
    span->start = span->end ? MIN(span->start, start) : start;
    span->end = MAX(span->end, end);
}

static double span_units(Span span, int unit)
{
    uint64_t units = (span.end + (uint64_t)unit - 1) / (uint64_t)unit - span.start / (uint64_t)unit;
    return (double)MAX(units, 1);
}

static Tally *tally_of(Census *census, const Operation *operation)
{
    if (operation->region >= census->tallies->len)
        g_array_set_size(census->tallies, operation->region + 1U);
    return &g_array_index(census->tallies, Tally, operation->region);
}

static uint64_t line_of(const Operation *operation, int part)
{
    return operation->address / LINE_BYTES + (uint64_t)operation->shape->lines[part].distance;
}

static bool reads(const Operation *operation)
{
    return !operation->writes || operation->role == ROLE_ATOMIC;
}

static void span_add_lines(Span *span, const Operation *operation)
{
    span_add(span, line_of(operation, 0) * LINE_BYTES,
             (line_of(operation, operation->shape->line_count - 1) + 1) * LINE_BYTES);
}

static void widen(Tally *tally, const Operation *operation)
{
    if (reads(operation))
        span_add_lines(&tally->read, operation);
    if (operation->writes)
        span_add_lines(&tally->written, operation);
    if (operation->role == ROLE_ATOMIC)
        span_add(&tally->words_span, operation->address, operation->address + 1);
}

static void count_read(Tally *tally, LineState *state, uint8_t sectors)
{
    uint8_t before = state->present;
    state->present |= sectors;
    tally->read_lines += !before;
    tally->read_sectors += sector_count(state->present & ~before);
    tally->fetches += sector_count(fetches_of(state->present) & ~fetches_of(before)) / 2.0;
}

static void count_write(Tally *tally, LineState *state, const LinePart *part)
{
    tally->written_lines += !state->dirty;
    tally->written_sectors += sector_count(part->sectors & ~state->dirty);
    state->dirty |= part->sectors;
    int room = sector_count(state->dirty) * SECTOR_BYTES - state->written_bytes;
    tally->written_bytes += MIN(part->bytes, room);
    state->written_bytes += MIN(part->bytes, room);
}

static void heat_add(Heat *heat, LineTable *table, uint64_t place)
{
    LineState *state = line_table_get(table, place);
    heat->places += state->atomics++ == 0;
    heat->count++;
    heat->hottest = MAX(heat->hottest, state->atomics);
}

static void count_opening(Tally *tally, const Operation *operation)
{
    uint64_t bytes = (uint64_t)operation->shape->distinct * operation->shape->width;
    tally->opening_bytes += (double)bytes;
    span_add_lines(&tally->block_opening, operation);
}

static void count_operation(Census *census, const WarpRecord *warp, const Operation *operation)
{
    Tally *tally = tally_of(census, operation);
    const Shape *shape = operation->shape;
    widen(tally, operation);
    if (operation->writes) {
        tally->stored_lines += shape->line_count;
        tally->scattered_stored_lines += shape->is_scattered ? shape->line_count : 0;
    }
    if (reads(operation)) {
        if (tally->last_reader != warp)
            count_opening(tally, operation);
        tally->last_reader = warp;
        span_add_lines(&tally->block_read, operation);
        tally->read_bytes += shape->distinct * shape->width;
        tally->requested_lines += shape->line_count;
        tally->scattered_lines += shape->is_scattered ? shape->line_count : 0;
        tally->block_sum += (double)(line_of(operation, 0) % UINT32_MAX);
        tally->block_count++;
    }
    for (int i = 0; i < shape->line_count; i++) {
        LineState *state = line_table_get(&census->lines, line_of(operation, i));
        if (reads(operation))
            count_read(tally, state, shape->lines[i].sectors);
        if (operation->writes)
            count_write(tally, state, &shape->lines[i]);
        if (operation->role == ROLE_ATOMIC)
            heat_add(&tally->slices, &census->slices, line_of(operation, i) / SLICE_LINES);
    }
    if (operation->role == ROLE_ATOMIC) {
        heat_add(&tally->words, &census->words, operation->address);
        tally->atomic_width = shape->width;
    }
}

static void correlate(Correlation *sums, double x, double y)
{
    *sums = (Correlation){sums->count + 1,  sums->x + x,      sums->y + y,
                          sums->xx + x * x, sums->xy + x * y, sums->yy + y * y};
}

static bool sweeps(Correlation sums)
{
    double covariance = sums.count * sums.xy - sums.x * sums.y;
    double x_variance = sums.count * sums.xx - sums.x * sums.x;
    double y_variance = sums.count * sums.yy - sums.y * sums.y;
    return y_variance > sums.count * sums.count &&
           fabs(covariance) > SWEEP_CORRELATION * sqrt(x_variance * y_variance);
}

static void count_block(Census *census, const BlockRecord *record, bool is_probe)
{
    for (uint32_t warp = 0; warp < record->warp_count; warp++) {
        const GArray *operations = record->warps[warp].operations;
        for (guint i = 0; i < operations->len; i++) {
            const Operation *operation = &g_array_index(operations, Operation, i);
            if (!operation->shape || operation->space != PTX_SPACE_GLOBAL)
                continue;
            if (is_probe)
                widen(tally_of(census, operation), operation);
            else
                count_operation(census, &record->warps[warp], operation);
        }
    }
    for (guint i = 0; i < census->tallies->len; i++) {
        Tally *tally = &g_array_index(census->tallies, Tally, i);
        if (tally->block_count > 0)
            correlate(&tally->sweep, record->index, tally->block_sum / tally->block_count);
        tally->block_sum = tally->block_count = 0;
        tally->opening_spans += (double)(tally->block_opening.end - tally->block_opening.start);
        tally->read_spans += (double)(tally->block_read.end - tally->block_read.start);
        tally->block_opening = tally->block_read = (Span){0};
    }
}

/* Allocations lie far apart, so a counted one belongs to the tally whose addresses it holds. */
static void take_counts(Tally *tally, const GArray *counted)
{
    uint64_t inside = MAX(tally->read.end, tally->written.end);
    const BufferUse *own = NULL;
    for (guint i = 0; i < counted->len; i++)
        if (g_array_index(counted, BufferUse, i).base < inside)
            own = &g_array_index(counted, BufferUse, i);
    if (!own)
        return;
    tally->counted_sectors = (double)own->read_sectors;
    if (own->read_end)
        span_add(&tally->read, own->base + own->read_start, own->base + own->read_end);
    if (own->write_end)
        span_add(&tally->written, own->base + own->write_start, own->base + own->write_end);
    if (own->atomic_end) {
        span_add(&tally->words_span, own->base + own->atomic_start, own->base + own->atomic_end);
        span_add(&tally->read, own->base + own->atomic_start, own->base + own->atomic_end);
        span_add(&tally->written, own->base + own->atomic_start, own->base + own->atomic_end);
    }
}

static double least_line_cycles(const Costs *costs, double lines, Span span, bool scattered)
{
    bool is_dense = !scattered && lines > DENSE_SHARE * span_units(span, LINE_BYTES);
    return is_dense ? costs->dram_dense_line : costs->dram_sparse_line;
}

static bool is_about_one(double ratio)
{
    return ratio > DENSE_SHARE && ratio < 1 / DENSE_SHARE;
}

/* In all-pairs work each thread first reads an element of its own, which brings all into L2. */
static bool is_read_whole_at_first(const RegionUse *use, const Tally *tally,
                                   const CensusRequest *request)
{
    double blocks = request->blocks / request->records->len;
    double share = tally->opening_bytes * blocks / (use->fetches * FETCH_BYTES);
    double density = tally->opening_bytes / tally->opening_spans;
    return use->sharers >= MANY_SHARERS && is_about_one(share) && is_about_one(density);
}

static void infer_reads(RegionUse *use, const Tally *tally, const CensusRequest *request,
                        const Costs *costs)
{
    double unshared = tally->fetches * request->replication;
    use->fetches = MIN(unshared, span_units(tally->read, FETCH_BYTES));
    if (tally->counted_sectors > 0)
        use->fetches =
            MIN(use->fetches, tally->counted_sectors * tally->fetches / tally->read_sectors);
    use->fetches = MAX(use->fetches, tally->fetches);
    double lines = MIN(tally->read_lines * request->replication, use->fetches);
    lines = MIN(lines, span_units(tally->read, LINE_BYTES));

    use->useful_bytes = MIN(tally->read_bytes * request->replication, use->fetches * FETCH_BYTES);
    bool scattered = tally->scattered_lines > tally->requested_lines / 2;
    /* Lanes that each walk a row of a sparse matrix are scattered, but within their block's part.
     */
    double block_span = tally->read_spans / request->records->len;
    use->at_random = scattered && block_span > RANDOM_REACH * span_units(tally->read, 1);
    use->is_reread = !scattered && tally->read_bytes * request->replication >
                                       REREADS * use->fetches * FETCH_BYTES;
    use->read_again = !sweeps(tally->sweep) && unshared > use->fetches;
    double sharers = unshared / use->fetches;
    use->sharers = tally->read_lines * request->replication / lines;
    use->companions = use->at_random    ? 1
                      : use->read_again ? MAX(sharers / request->waves, 1)
                                        : sharers;
    if (is_read_whole_at_first(use, tally, request)) {
        use->companions = 1;
        use->read_again = true;
    }
    double fetches_at_once = scattered ? tally->fetches / tally->read_lines : use->fetches / lines;
    if (scattered && tally->requested_lines > 2 * tally->read_lines)
        fetches_at_once = 1;
    double least = least_line_cycles(costs, lines, tally->read, scattered) / fetches_at_once;
    use->fetch_cycles = MAX(costs->dram_read_sector * FETCH_BYTES / SECTOR_BYTES, least);
}

static double written_lines(const Tally *tally, double replication)
{
    return MIN(tally->written_lines * replication, span_units(tally->written, LINE_BYTES));
}

/* What is still in L2 when the launch ends costs the launch nothing. A sector that is only partly
 * written leaves sooner, and has to be read before it can. */
static void infer_writes(RegionUse *use, const Tally *tally, double replication, double dirty_bytes,
                         double all_bytes, const Costs *costs)
{
    double lines = written_lines(tally, replication);
    double sectors =
        MIN(tally->written_sectors * replication, span_units(tally->written, SECTOR_BYTES));
    use->scattered_writes = tally->scattered_stored_lines > tally->stored_lines / 2;
    double filled = MIN(tally->written_bytes * replication / SECTOR_BYTES / sectors, 1);
    bool needs_filling = (filled < DENSE_SHARE || use->scattered_writes) &&
                         tally->read_sectors < tally->written_sectors;
    double kept = needs_filling ? costs->l2_partial_bytes : costs->l2_dirty_bytes;
    double evicted = 1 - kept / MAX(dirty_bytes, kept);
    evicted = MAX(evicted, 1 - costs->l2_mixed_bytes / all_bytes);
    double filled_share = 1 - kept / 2 / MAX(dirty_bytes, kept / 2);
    double passes = evicted + (!needs_filling          ? 0
                               : use->scattered_writes ? evicted * evicted
                                                       : filled_share);
    use->sharers = MAX(use->sharers, tally->written_lines * replication / lines);
    use->useful_bytes += evicted * filled * sectors * SECTOR_BYTES;
    if (use->scattered_writes) {
        use->line_write_cycles = passes * costs->dram_random_write;
        use->line_write_bytes = evicted * SECTOR_BYTES;
        return;
    }
    double least = least_line_cycles(costs, lines, tally->written, false);
    use->writers = tally->written_lines * replication / lines;
    use->line_write_cycles = passes * MAX(costs->dram_write_sector * sectors / lines, least);
    use->line_write_bytes = evicted * sectors / lines * SECTOR_BYTES;
}

/* Even at random some slice gets more than the rest, so the hottest counts for less than it seems.
 */
static double hottest_share(Heat heat, double replication, double most_places)
{
    double surely = heat.hottest - 3 * sqrt(heat.hottest);
    return MAX(1, surely / heat.count * heat.places) / MIN(heat.places * replication, most_places);
}

static void infer_atomics(RegionUse *use, const Tally *tally, double replication)
{
    use->hottest_share = hottest_share(tally->slices, replication,
                                       span_units(tally->written, SLICE_LINES * LINE_BYTES));
    use->hottest_word_share = hottest_share(tally->words, replication,
                                            span_units(tally->words_span, tally->atomic_width));
}

GArray *census_take(const CensusRequest *request, const Costs *costs)
{
    g_autoptr(GArray) tallies = g_array_new(FALSE, TRUE, sizeof(Tally));
    Census census = {.tallies = tallies};
    for (guint i = 0; i < request->records->len; i++)
        count_block(&census, request->records->pdata[i], false);
    for (guint i = 0; request->probes && i < request->probes->len; i++)
        count_block(&census, request->probes->pdata[i], true);
    line_table_clear(&census.lines);
    line_table_clear(&census.slices);
    line_table_clear(&census.words);

    double dirty_bytes = 0, all_bytes = 0;
    for (guint i = 0; i < tallies->len; i++) {
        Tally *tally = &g_array_index(tallies, Tally, i);
        if (request->counted)
            take_counts(tally, request->counted);
        double written = written_lines(tally, request->replication);
        double read =
            MIN(tally->read_lines * request->replication, span_units(tally->read, LINE_BYTES));
        dirty_bytes += written * LINE_BYTES;
        all_bytes += MAX(read, written) * LINE_BYTES;
    }
    GArray *uses = g_array_sized_new(FALSE, TRUE, sizeof(RegionUse), tallies->len);
    for (guint i = 0; i < tallies->len; i++) {
        const Tally *tally = &g_array_index(tallies, Tally, i);
        RegionUse use = {.companions = 1, .sharers = 1, .writers = 1};
        if (tally->fetches > 0)
            infer_reads(&use, tally, request, costs);
        if (tally->written_lines > 0)
            infer_writes(&use, tally, request->replication, dirty_bytes, all_bytes, costs);
        if (tally->slices.count > 0)
            infer_atomics(&use, tally, request->replication);
        g_array_append_val(uses, use);
    }
    return uses;
}

double census_least_dram_cycles(const GArray *regions, const Costs *costs)
{
    double bytes = 0;
    for (guint i = 0; i < regions->len; i++)
        bytes += g_array_index(regions, RegionUse, i).useful_bytes;
    return bytes / SECTOR_BYTES * costs->dram_read_sector;
}
