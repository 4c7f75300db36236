/* How the GPUs are wired, and the load on each direction of each link. The host is a bar down the
 * left and a switch a bar down the right; a mesh is a table of who sends to whom. */
#include "ui/pictures/drawing.h"

#include <libintl.h>

enum { BYTES_WIDTH = 10, GPU_WIDTH = 8, WIRE_WORDS = 9 };

static void list_machine(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    const Timeline *timeline = scene->report->timeline;
    if (timeline && timeline->seconds > 0 && timeline->links->len > 0)
        stops_add(stops, 0);
}

static const LinkLoad *find_link(const Timeline *timeline, int from, int to)
{
    for (guint i = 0; i < timeline->links->len; i++) {
        const LinkLoad *link = &g_array_index(timeline->links, LinkLoad, i);
        if (link->from == from && link->to == to)
            return link;
    }
    return NULL;
}

static double load_of(const Timeline *timeline, const LinkLoad *link)
{
    return MIN(link->busy_seconds / timeline->seconds, 1);
}

static Style style_of(const LinkLoad *link)
{
    return (link->bytes == 0 ? STYLE_BORDER
            : link->nvlink   ? STYLE_GOOD
                             : STYLE_WARNING) |
           STYLE_GRID;
}

/* "─▶ ▆▆▆···  50% 1.0 MiB ──" */
static void add_wire(Line *row, const Timeline *timeline, const LinkLoad *link, bool rightwards,
                     int width)
{
    int end = row->width + width;
    bool has_bytes = width >= WIRE_WORDS + BYTES_WIDTH + 4;
    line_add(row, style_of(link), rightwards ? "─▶ " : "◀─ ");
    if (link->bytes > 0) {
        add_bar(row, style_of(link), load_of(timeline, link),
                width - WIRE_WORDS - (has_bytes ? BYTES_WIDTH + 1 : 0));
        line_addf(row, STYLE_PLAIN, "%4.0f%% ", 100 * load_of(timeline, link));
        if (has_bytes)
            line_addf(row, STYLE_MUTED, "%s ", spell_bytes((double)link->bytes).text);
    } else {
        line_add(row, STYLE_MUTED, "idle ");
    }
    line_repeat(row, style_of(link), "─", end - row->width);
}

static void add_mesh_cells(Line *row, const Timeline *timeline, int gpu, int cell)
{
    for (int peer = 0; peer < timeline->gpu_count; peer++) {
        const LinkLoad *link = find_link(timeline, gpu, peer);
        if (link && link->bytes > 0)
            line_addf(row, style_of(link) | STYLE_BOLD, cell > 3 ? "%*.0f%%" : "%*.0f",
                      cell - (cell > 3), MIN(100 * load_of(timeline, link), cell > 4 ? 100 : 99));
        else
            line_addf(row, STYLE_BORDER | STYLE_GRID, "%*s%s", cell - 1, "", link ? "·" : " ");
    }
}

typedef struct {
    const LinkLoad *to_switch, *to_peer; /* of GPU 0; either may be NULL */
    int left, right;                     /* columns for the wires on each side */
    int cell;                            /* of a mesh */
} Wiring;

static void add_header(Drawing *out, const Timeline *timeline, Wiring at)
{
    Line *row = drawing_row(out);
    line_add(row, STYLE_BOLD, "host");
    line_addf(row, STYLE_MUTED, " PCIe %.0f GB/s", find_link(timeline, 0, PLACE_HOST)->gbps);
    line_pad(row, STYLE_PLAIN, 1 + at.left + GPU_WIDTH - (at.to_peer ? 2 : 0));
    if (at.to_switch) {
        line_addf(row, STYLE_MUTED, at.right > 24 ? "NVLink %.0f GB/s" : "%.0f GB/s",
                  at.to_switch->gbps);
        line_pad(row, STYLE_PLAIN, 2 + at.left + GPU_WIDTH + at.right - 6);
        line_add(row, STYLE_BOLD, "switch");
    }
    for (int peer = 0; at.to_peer && peer < timeline->gpu_count; peer++)
        line_addf(row, STYLE_MUTED, "%s%*d", peer ? "" : "to", at.cell, peer);
}

static void add_gpu(Drawing *out, const Timeline *timeline, int gpu, Wiring at)
{
    for (int upper = 1; upper >= 0; upper--) {
        Line *row = drawing_row(out);
        line_add(row, STYLE_PLAIN | STYLE_GRID, "┃");
        add_wire(row, timeline,
                 upper ? find_link(timeline, PLACE_HOST, gpu)
                       : find_link(timeline, gpu, PLACE_HOST),
                 upper, at.left);
        if (upper)
            line_addf(row, STYLE_BOLD | STYLE_GRID, "┤ gpu%d ├", gpu);
        else
            line_add(row, STYLE_GRID, "┤______├");
        if (at.to_peer && upper)
            add_mesh_cells(row, timeline, gpu, at.cell);
        if (!at.to_switch)
            continue;
        add_wire(row, timeline,
                 upper ? find_link(timeline, gpu, PLACE_SWITCH)
                       : find_link(timeline, PLACE_SWITCH, gpu),
                 upper, at.right);
        line_add(row, STYLE_PLAIN | STYLE_GRID, "┃");
    }
}

static void notice(Drawing *out, const Timeline *timeline)
{
    const LinkLoad *busiest = &g_array_index(timeline->links, LinkLoad, 0);
    int nvlinks = 0, idle_nvlinks = 0;
    for (guint i = 0; i < timeline->links->len; i++) {
        const LinkLoad *link = &g_array_index(timeline->links, LinkLoad, i);
        busiest = link->busy_seconds > busiest->busy_seconds ? link : busiest;
        nvlinks += link->nvlink;
        idle_nvlinks += link->nvlink && link->bytes == 0;
    }
    if (busiest->bytes == 0) {
        drawing_notice(out, "No data crossed any link.");
        return;
    }
    drawing_notice(out, "The busiest link, %s to %s over %s, works %.0f%% of the time.",
                   place_name(busiest->from), place_name(busiest->to),
                   busiest->nvlink ? "NVLink" : "PCIe", 100 * load_of(timeline, busiest));
    if (idle_nvlinks > 0)
        drawing_notice(out,
                       ngettext("%d of %d NVLink directions carries nothing.",
                                "%d of %d NVLink directions carry nothing.", idle_nvlinks),
                       idle_nvlinks, nvlinks);
}

static void draw(const Scene *scene, Drawing *out)
{
    enum { WIDEST_WIRE = 40 };
    const Timeline *timeline = scene->report->timeline;
    Wiring at = {find_link(timeline, 0, PLACE_SWITCH), find_link(timeline, 0, 1), .cell = 0};
    int room = out->width - GPU_WIDTH - 2;
    at.cell = CLAMP(room * 2 / 3 / timeline->gpu_count, 2, 5);
    at.cell -= room - at.cell * timeline->gpu_count < 18;
    at.right = at.to_switch ? MIN(room / 2, WIDEST_WIRE)
               : at.to_peer ? at.cell * timeline->gpu_count
                            : 0;
    at.left = MIN(room - at.right, WIDEST_WIRE);
    drawing_title(out, "Links", "bytes counted, load modelled",
                  ngettext("%d GPU, %s", "%d GPUs, %s", timeline->gpu_count), timeline->gpu_count,
                  timeline->interconnect);
    add_header(out, timeline, at);
    for (int gpu = 0; gpu < timeline->gpu_count; gpu++)
        add_gpu(out, timeline, gpu, at);
    drawing_key(out, STYLE_PLAIN, "▆", "share of the time in use");
    g_autofree char *mesh =
        at.to_peer ? g_strdup_printf("the same for each %.0f GB/s NVLink", at.to_peer->gbps) : NULL;
    drawing_key(out, STYLE_PLAIN, mesh ? "table:" : "─▶", mesh ? mesh : "direction");
    notice(out, timeline);
}

const Picture links_picture = {.name = "Links", .stops = list_machine, .draw = draw};
