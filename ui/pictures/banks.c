/* One warp's access to shared memory: each lane's bank, and then a row for each wavefront, so
 * that a conflict stands out as a tower. */
#include "ui/pictures/access.h"

#include <libintl.h>

enum { WORD_BYTES = 4, LABEL_WIDTH = 5, MAP_CELL = 3, FEWEST_LIST_COLUMNS = 7 };

typedef struct {
    uint32_t lanes, banks;
    bool is_extra; /* only a conflict makes it necessary */
} Wavefront;

typedef struct {
    Wavefront items[WARP_SIZE];
    int count;
    bool shares_words; /* false for atomics, whose lanes queue even for the same word */
    int worst_bank, worst_queue;
} Wavefronts;

static uint32_t word_of(const TraceEvent *event, int lane)
{
    return event->addresses[lane] / WORD_BYTES;
}

/* Lanes that want the same word share a turn. */
static void serve_group(Wavefronts *all, const TraceEvent *event, int first, int size)
{
    int words = MAX(event->width / WORD_BYTES, 1), start = all->count;
    int queues[BANK_COUNT] = {0}, turns[WARP_SIZE] = {0};
    for (int lane = first; lane < first + size; lane++) {
        if (!lane_is_in(event->active, lane))
            continue;
        int bank = (int)(word_of(event, lane) % BANK_COUNT), twin = first;
        while (!lane_is_in(event->active, twin) || word_of(event, twin) != word_of(event, lane))
            twin++;
        turns[lane] = twin < lane && all->shares_words ? turns[twin] : queues[bank]++;
        Wavefront *wavefront = &all->items[start + turns[lane]];
        wavefront->lanes |= 1U << lane;
        wavefront->banks |= ((1U << words) - 1) << bank;
        wavefront->is_extra = turns[lane] > 0;
        all->count = MAX(all->count, start + turns[lane] + 1);
        if (queues[bank] > all->worst_queue) {
            all->worst_queue = queues[bank];
            all->worst_bank = bank;
        }
    }
}

static Wavefronts serve(const TraceEvent *event, int size, bool shares_words)
{
    Wavefronts all = {.shares_words = shares_words};
    for (int first = 0; first < WARP_SIZE; first += size)
        serve_group(&all, event, first, size);
    return all;
}

/* Wide accesses are served by half or quarter warps, and some of those share a wavefront. The
 * simulator's count tells how many did. */
static Wavefronts wavefronts_of(const TraceEvent *event)
{
    int size = event->cost == 1 ? WARP_SIZE : WARP_SIZE / MAX(event->width / WORD_BYTES, 1);
    Wavefronts apart = serve(event, size, true), all = {.shares_words = true};
    int surplus = apart.count - event->cost;
    if (surplus <= 0 || size == WARP_SIZE)
        return surplus < 0 ? serve(event, size, false) : apart;
    for (int first = 0; first < WARP_SIZE; first += 2 * size) {
        Wavefronts joined = all;
        serve_group(&joined, event, first, 2 * size);
        int before = all.count;
        serve_group(&all, event, first, size);
        serve_group(&all, event, first + size, size);
        if (surplus > 0 && joined.count == before + 1 && all.count > joined.count) {
            surplus--;
            all = joined;
        }
    }
    return all;
}

static void add_map(Drawing *out, const TraceEvent *event, const Wavefronts *all)
{
    int per_row = out->width >= LABEL_WIDTH + 16 * MAP_CELL ? 16 : 11;
    int cell = MIN((out->width - LABEL_WIDTH) / per_row, MAP_CELL + 1);
    uint32_t waiting = 0;
    for (int i = 0; i < all->count; i++)
        waiting |= all->items[i].is_extra ? all->items[i].lanes : 0;
    for (int first = 0; first < WARP_SIZE; first += per_row) {
        Line *lanes = drawing_row(out), *banks = drawing_row(out);
        add_field(lanes, STYLE_MUTED, "lane", LABEL_WIDTH - 1);
        add_field(banks, STYLE_PLAIN, "bank", LABEL_WIDTH - 1);
        for (int lane = first; lane < MIN(first + per_row, WARP_SIZE); lane++) {
            line_addf(lanes, STYLE_MUTED, "%*d", cell, lane);
            if (lane_is_in(event->active, lane))
                line_addf(banks,
                          (lane_is_in(waiting, lane) ? STYLE_BAD : STYLE_SERIES) | STYLE_BOLD,
                          "%*u", cell, word_of(event, lane) % BANK_COUNT);
            else
                line_addf(banks, STYLE_BORDER, "%*s", cell, "-");
        }
    }
}

static void add_wavefront(Drawing *out, const Wavefront *wavefront, int number, int cell)
{
    Line *row = drawing_row(out);
    line_addf(row, STYLE_MUTED, "%*d ", LABEL_WIDTH - 1, number);
    for (int bank = 0; bank < BANK_COUNT; bank++) {
        int end = row->width + cell;
        if (!lane_is_in(wavefront->banks, bank))
            line_add(row, STYLE_BORDER | STYLE_GRID, "·");
        else if (wavefront->is_extra)
            line_add(row, STYLE_BAD | STYLE_GRID, "▒");
        else
            line_add(row, STYLE_SERIES | STYLE_GRID, "█");
        line_pad(row, STYLE_PLAIN, end);
    }
    line_add(row, STYLE_PLAIN, " ");
    add_lane_list(row, STYLE_PLAIN, wavefront->lanes, out->width - row->width);
}

static void add_tower(Drawing *out, const Wavefronts *all)
{
    int cell = out->width > LABEL_WIDTH + 2 * BANK_COUNT + FEWEST_LIST_COLUMNS ? 2 : 1;
    Line *header = drawing_row(out);
    add_field(header, STYLE_MUTED, "bank", LABEL_WIDTH);
    add_ruler(header, cell);
    line_add(header, STYLE_MUTED, " lanes");
    int room = CLAMP(drawing_rows_left(out), 4, 8);
    int shown = all->count <= room ? all->count : room - 2;
    for (int i = 0; i < shown; i++)
        add_wavefront(out, &all->items[i], i + 1, cell);
    if (shown == all->count)
        return;
    int left_out = all->count - shown - 1;
    line_addf(drawing_row(out), STYLE_MUTED | STYLE_GRID,
              ngettext("   : %d more wavefront", "   : %d more wavefronts", left_out), left_out);
    add_wavefront(out, &all->items[all->count - 1], all->count, cell);
}

static void notice(Drawing *out, const TraceEvent *event, const Wavefronts *all)
{
    int64_t stride = 0;
    bool is_regular = access_stride(event, &stride);
    bool conflicts = all->worst_queue > 1 && event->cost > event->ideal;
    if (conflicts && is_regular && stride != 0 && stride % WORD_BYTES == 0) {
        int words = (int)ABS(stride / WORD_BYTES);
        drawing_notice(out,
                       all->shares_words
                           ? ngettext("Neighbouring lanes are %d word apart, so %d different words "
                                      "queue at bank %d: %d wavefronts where %d would do.",
                                      "Neighbouring lanes are %d words apart, so %d different "
                                      "words queue at bank %d: %d wavefronts where %d would do.",
                                      words)
                           : ngettext("Neighbouring lanes are %d word apart, so %d atomics queue "
                                      "at bank %d: %d wavefronts where %d would do.",
                                      "Neighbouring lanes are %d words apart, so %d atomics queue "
                                      "at bank %d: %d wavefronts where %d would do.",
                                      words),
                       words, all->worst_queue, all->worst_bank, event->cost, event->ideal);
    } else if (conflicts) {
        drawing_notice(out,
                       all->shares_words
                           ? "%d different words queue at bank %d: %d wavefronts where %d would do."
                           : "%d atomics queue at bank %d: %d wavefronts where %d would do.",
                       all->worst_queue, all->worst_bank, event->cost, event->ideal);
    } else if (all->worst_queue > 1) {
        drawing_notice(out, "Atomics on one word take turns: %d queue at bank %d.",
                       all->worst_queue, all->worst_bank);
    } else if (is_regular && stride == 0) {
        drawing_notice(out, "All the lanes want one address, which is broadcast at no cost.");
    } else if (all->count > 1) {
        drawing_notice(out,
                       "There is no conflict: at %d bytes a lane, the warp needs %d wavefronts.",
                       event->width, event->cost);
    } else {
        drawing_notice(out, "No bank is asked for two words, so one wavefront serves the warp.");
    }
}

static void draw(const Scene *scene, Drawing *out)
{
    const TraceEvent *event = access_begin(scene, TRACE_SHARED, out);
    Wavefronts all = wavefronts_of(event);
    add_map(out, event, &all);
    drawing_row(out);
    add_tower(out, &all);
    drawing_key(out, STYLE_PLAIN, "row:", "one wavefront");
    drawing_key(out, STYLE_SERIES, "█", "served at once");
    drawing_key(out, STYLE_BAD, "▒", "had to wait");
    drawing_key(out, STYLE_BORDER, "·", "idle bank");
    notice(out, event, &all);
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    access_stops(scene, TRACE_SHARED, axis, stops);
}

static void aim(Scene *scene, int line)
{
    access_aim(scene, TRACE_SHARED, line);
}

static int line_in_view(const Scene *scene)
{
    return access_line(scene, TRACE_SHARED);
}

const Picture banks_picture = {.name = "Banks",
                               .axes = {"line", "warp", "access"},
                               .of_one_launch = true,
                               .stops = list_stops,
                               .aim = aim,
                               .line = line_in_view,
                               .draw = draw};
