/* The levels of memory, from shared memory above the warps down to DRAM, with the bytes that pass
 * between them. The bars share one scale, so they narrow wherever a cache does its job. */
#include "engine/report/advice.h"
#include "ui/pictures/drawing.h"

#include <math.h>

enum { LEVEL_WIDTH = 17, HITS_WIDTH = 20, VERB_WIDTH = 14, BYTES_WIDTH = 11, RATE_WIDTH = 13 };
enum { BUSY_BAR_WIDTH = 10 };
static const double NO_HITS = -1;

typedef struct {
    double seconds, most_bytes;
} Scale;

static void list_launch(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    if (scene_timed_launch(scene)->modelled_seconds > 0)
        stops_add(stops, 0);
}

static Line *add_level(Drawing *out, const char *name)
{
    Line *row = drawing_row(out);
    line_add(row, STYLE_BORDER | STYLE_GRID, "[");
    line_addf(row, STYLE_BOLD | STYLE_PANEL, " %-*s", LEVEL_WIDTH - 3, name);
    line_add(row, STYLE_BORDER | STYLE_GRID, "]");
    return row;
}

static void add_memory(Drawing *out, const char *name, double hit_rate, double busy)
{
    static const double SATURATED = 0.8;
    bool is_wide = out->width >= PICTURE_WIDTH;
    Line *row = add_level(out, name);
    if (hit_rate != NO_HITS)
        line_addf(row, STYLE_PLAIN, is_wide ? " %3.0f%% of reads hit" : " %3.0f%% hit",
                  100 * hit_rate);
    line_pad(row, STYLE_PLAIN, LEVEL_WIDTH + (is_wide ? HITS_WIDTH : HITS_WIDTH / 2));
    Style style = busy >= SATURATED ? STYLE_BAD | STYLE_BOLD : STYLE_PLAIN;
    line_addf(row, style, "%3.0f%% busy ", 100 * busy);
    add_bar(row, style, round(100 * busy) / 100, MIN(BUSY_BAR_WIDTH, out->width - row->width));
}

static void add_flow(Drawing *out, Scale scale, const char *arrow, const char *verb, double bytes)
{
    Line *row = drawing_row(out);
    line_pad(row, STYLE_PLAIN, 4);
    line_add(row, STYLE_ACCENT | STYLE_GRID, arrow);
    line_addf(row, STYLE_MUTED, " %s", verb);
    line_pad(row, STYLE_PLAIN, VERB_WIDTH);
    line_addf(row, STYLE_PLAIN, "%*s", BYTES_WIDTH, spell_bytes(bytes).text);
    line_addf(row, STYLE_MUTED, "%*s GB/s ", RATE_WIDTH - 6,
              spell_number(bytes / 1e9 / scale.seconds).text);
    add_bar(row, STYLE_ACCENT, bytes / scale.most_bytes, out->width - row->width);
}

static void add_flows(Drawing *out, Scale scale, double read_bytes, double written_bytes)
{
    add_flow(out, scale, "▲", "read", read_bytes);
    add_flow(out, scale, "▼", "written", written_bytes);
}

static void notice(Drawing *out, const CycleProfile *cycles)
{
    static const double LIMITING = 0.6;
    static const Resource levels[] = {RESOURCE_DRAM, RESOURCE_L2, RESOURCE_SHARED, RESOURCE_L1};
    Resource busiest = levels[0];
    for (size_t i = 1; i < G_N_ELEMENTS(levels); i++)
        if (cycles->use[levels[i]] > cycles->use[busiest])
            busiest = levels[i];
    if (cycles->use[busiest] >= LIMITING)
        drawing_notice(out, "The nearest limit is that of %s, at %.0f%%. %s",
                       resource_name(busiest), 100 * cycles->use[busiest],
                       resource_next_step(busiest));
    else
        drawing_notice(out,
                       "No level is more than %.0f%% busy, so bandwidth is not the limit. The "
                       "scheduler picture shows what the warps wait for.",
                       100 * cycles->use[busiest]);
}

static Scale scale_of(const Profile *launch)
{
    const MemoryTraffic *traffic = &launch->cycles->traffic;
    const double flows[] = {traffic->shared_bytes,    traffic->l1_read_bytes,
                            traffic->l1_write_bytes,  traffic->l2_read_bytes,
                            traffic->l2_write_bytes,  traffic->dram_read_bytes,
                            traffic->dram_write_bytes};
    Scale scale = {launch->modelled_seconds, 1};
    for (size_t i = 0; i < G_N_ELEMENTS(flows); i++)
        scale.most_bytes = MAX(scale.most_bytes, flows[i]);
    return scale;
}

static void draw(const Scene *scene, Drawing *out)
{
    const Profile *launch = scene_timed_launch(scene);
    const MemoryTraffic *traffic = &launch->cycles->traffic;
    const double *use = launch->cycles->use;
    Scale scale = scale_of(launch);
    drawing_title(out, "Memory", "modelled", "%s on the whole GPU, in %s", launch->kernel,
                  spell_seconds(scale.seconds).text);
    add_memory(out, "Shared memory", NO_HITS, use[RESOURCE_SHARED]);
    add_flow(out, scale, "↕", "moved", traffic->shared_bytes);
    add_level(out, "Warps");
    add_flows(out, scale, traffic->l1_read_bytes, traffic->l1_write_bytes);
    add_memory(out, "L1 caches", traffic->l1_read_bytes > 0 ? traffic->l1_hit_rate : NO_HITS,
               use[RESOURCE_L1]);
    add_flows(out, scale, traffic->l2_read_bytes, traffic->l2_write_bytes);
    add_memory(out, "L2 cache", traffic->l2_read_bytes > 0 ? traffic->l2_hit_rate : NO_HITS,
               use[RESOURCE_L2]);
    add_flows(out, scale, traffic->dram_read_bytes, traffic->dram_write_bytes);
    add_memory(out, "DRAM", NO_HITS, use[RESOURCE_DRAM]);
    drawing_key(out, STYLE_ACCENT, "▆", "bytes, in whole sectors and wavefronts");
    drawing_key(out, STYLE_PLAIN, "busy:", "share of its top rate");
    notice(out, launch->cycles);
}

const Picture memory_picture = {
    .name = "Memory", .of_time = true, .stops = list_launch, .draw = draw};
