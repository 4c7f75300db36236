/* One warp's access to global memory: the 32-byte sectors that move, and which lane wanted each
 * word. With many sectors a word shrinks to one column, and the lanes are listed beside it. */
#include "engine/base/numbers.h"
#include "ui/pictures/access.h"

#include <stdlib.h>

enum { WORD_BYTES = 4, SECTOR_WORDS = SECTOR_BYTES / WORD_BYTES, LANE_CELL = 3, LIST_WIDTH = 5 };

typedef struct {
    uint32_t start;
    uint32_t used;                /* bit n is byte n */
    uint32_t lanes[SECTOR_WORDS]; /* that touch each word */
} Sector;

typedef struct {
    Sector items[WARP_SIZE];
    int count, used_bytes;
} Sectors;

static int by_start(const void *a, const void *b)
{
    uint32_t first = ((const Sector *)a)->start, second = ((const Sector *)b)->start;
    return (first > second) - (first < second);
}

/* An access is aligned and no wider than a sector, so a lane touches exactly one. */
static Sectors sectors_of(const TraceEvent *event)
{
    Sectors all = {0};
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        if (!lane_is_in(event->active, lane))
            continue;
        uint32_t first = event->addresses[lane] % SECTOR_BYTES;
        Sector *sector = all.items;
        while (sector < all.items + all.count && sector->start != event->addresses[lane] - first)
            sector++;
        all.count += sector == all.items + all.count;
        sector->start = event->addresses[lane] - first;
        for (uint32_t byte = first; byte < MIN(first + event->width, SECTOR_BYTES); byte++) {
            all.used_bytes += !(sector->used >> byte & 1);
            sector->used |= 1U << byte;
            sector->lanes[byte / WORD_BYTES] |= 1U << lane;
        }
    }
    qsort(all.items, (size_t)all.count, sizeof(Sector), by_start);
    return all;
}

static void add_numbered_words(Line *row, const Sector *sector)
{
    for (int word = 0; word < SECTOR_WORDS; word++) {
        uint32_t lanes = sector->lanes[word];
        int first = g_bit_nth_lsf(lanes, -1);
        if (lanes)
            line_addf(row, style_series(first % 2 * 2) | STYLE_REVERSE, "%2d%c", first,
                      lanes & (lanes - 1) ? '+' : ' ');
        else
            line_add(row, STYLE_BAD | STYLE_GRID, "░░░");
    }
}

static void add_small_words(Line *row, const Sector *sector)
{
    uint32_t lanes = 0;
    for (int word = 0; word < SECTOR_WORDS; word++) {
        lanes |= sector->lanes[word];
        line_add(row, (sector->lanes[word] ? STYLE_SERIES : STYLE_BAD) | STYLE_GRID,
                 sector->lanes[word] ? "▇" : "░");
    }
    line_addf(row, STYLE_PLAIN, " %2d%c", g_bit_nth_lsf(lanes, -1),
              lanes & (lanes - 1) ? '+' : ' ');
}

/* Gives whether the words have room for their lanes' numbers. */
static bool add_sectors(Drawing *out, const Sectors *sectors)
{
    enum { MOST_NUMBERED_ROWS = 8 };
    int digits = g_snprintf(NULL, 0, "%u", sectors->items[sectors->count - 1].start);
    int label = MAX(digits, (int)sizeof "byte" - 1) + 1;
    int card = label + SECTOR_WORDS * LANE_CELL + 2;
    bool numbered = sectors->count <= MOST_NUMBERED_ROWS * ((out->width + 2) / card);
    if (!numbered)
        card = label + SECTOR_WORDS + LIST_WIDTH;
    int rows = MAX(MIN(sectors->count, MOST_NUMBERED_ROWS),
                   (int)divide_up(sectors->count, (out->width + 1) / card));
    Line *header = drawing_row(out);
    for (int column = 0; column * rows < sectors->count; column++) {
        line_pad(header, STYLE_PLAIN, column * card);
        line_addf(header, STYLE_MUTED, "%*s %s", label - 1, "byte",
                  numbered ? "lanes in the sector" : "sector lane");
    }
    for (int y = 0; y < rows; y++) {
        Line *row = drawing_row(out);
        for (int i = y; i < sectors->count; i += rows) {
            line_pad(row, STYLE_PLAIN, i / rows * card);
            line_addf(row, STYLE_MUTED, "%*u ", label - 1, sectors->items[i].start);
            (numbered ? add_numbered_words : add_small_words)(row, &sectors->items[i]);
        }
    }
    return numbered;
}

static void notice(Drawing *out, const TraceEvent *event, const Sectors *sectors)
{
    int64_t stride = 0;
    bool is_regular = access_stride(event, &stride);
    int ideal = (int)divide_up(sectors->used_bytes, SECTOR_BYTES);
    if (sectors->count <= ideal && is_regular && stride == 0)
        drawing_notice(out, "All the lanes want one address, so one sector serves them.");
    else if (sectors->count <= ideal)
        drawing_notice(out, "This access is coalesced: no fewer sectors could hold its bytes.");
    else if (is_regular && ABS(stride) == event->width && event->active == UINT32_MAX)
        drawing_notice(out,
                       "The lanes are side by side, but start inside a sector, so the warp moves "
                       "%d sectors where %d would do.",
                       sectors->count, ideal);
    else if (is_regular)
        drawing_notice(out,
                       "Neighbouring lanes are %s bytes apart, so the warp moves %d sectors where "
                       "%d would do.",
                       spell_number((double)ABS(stride)).text, sectors->count, ideal);
    else
        drawing_notice(
            out,
            "The lanes' addresses are scattered, so the warp moves %d sectors where %d would do.",
            sectors->count, ideal);
}

static void draw(const Scene *scene, Drawing *out)
{
    const TraceEvent *event = access_begin(scene, TRACE_GLOBAL, out);
    Sectors sectors = sectors_of(event);
    bool numbered = add_sectors(out, &sectors);
    int moved = sectors.count * SECTOR_BYTES;
    drawing_row(out);
    Line *row = drawing_row(out);
    line_add_bar(row, STYLE_SERIES | STYLE_GRID, (double)sectors.used_bytes / moved,
                 out->width / 4);
    line_addf(row, STYLE_PLAIN, " %d of %s bytes are wanted", sectors.used_bytes,
              spell_number(moved).text);
    drawing_key(out, STYLE_SERIES | (numbered ? STYLE_REVERSE : 0), numbered ? "5" : "▇",
                numbered ? "word that lane 5 wants" : "wanted word");
    drawing_key(out, STYLE_PLAIN, "+", "and other lanes");
    drawing_key(out, STYLE_BAD, "░", "moved for nothing");
    notice(out, event, &sectors);
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    access_stops(scene, TRACE_GLOBAL, axis, stops);
}

static void aim(Scene *scene, int line)
{
    access_aim(scene, TRACE_GLOBAL, line);
}

static int line_in_view(const Scene *scene)
{
    return access_line(scene, TRACE_GLOBAL);
}

const Picture sectors_picture = {.name = "Sectors",
                                 .axes = {"line", "warp", "access"},
                                 .of_one_launch = true,
                                 .stops = list_stops,
                                 .aim = aim,
                                 .line = line_in_view,
                                 .draw = draw};
