#include "ui/pictures/access.h"

/* The `index`th of the launch's events that has this kind, or NULL. `*index` moves past it. */
static const TraceEvent *next_event(const Scene *scene, TraceKind kind, guint *index)
{
    const GArray *trace = scene_launch(scene)->trace;
    while (*index < trace->len) {
        const TraceEvent *event = &g_array_index(trace, TraceEvent, (*index)++);
        if (event->kind == kind)
            return event;
    }
    return NULL;
}

#define FOR_EVENTS(event, scene, kind) \
    guint event##_index = 0;           \
    for (const TraceEvent *event; (event = next_event(scene, kind, &event##_index));)

static bool is_in_view(const Scene *scene, const TraceEvent *event)
{
    return event->line == scene->at[AXIS_ITEM] && event->warp == scene->at[AXIS_WARP];
}

void access_stops(const Scene *scene, TraceKind kind, Axis axis, GArray *stops)
{
    FOR_EVENTS (event, scene, kind) {
        if (axis == AXIS_ITEM)
            stops_add(stops, event->line);
        else if (axis == AXIS_WARP && event->line == scene->at[AXIS_ITEM])
            stops_add(stops, event->warp);
        else if (axis == AXIS_STEP && is_in_view(scene, event))
            stops_add(stops, (int)stops->len);
    }
}

void access_aim(Scene *scene, TraceKind kind, int line)
{
    enum { ON_THE_LINE = 1 << 20 };
    const TraceEvent *worst = NULL;
    int worst_score = -1;
    FOR_EVENTS (event, scene, kind) {
        int score = (event->line == line ? ON_THE_LINE : 0) +
                    MAX(event->cost - event->ideal, 0) * 2 * WARP_SIZE + event->cost;
        if (score > worst_score) {
            worst_score = score;
            worst = event;
        }
    }
    g_assert(worst);
    scene->at[AXIS_ITEM] = worst->line;
    scene->at[AXIS_WARP] = worst->warp;
    FOR_EVENTS (earlier, scene, kind)
        scene->at[AXIS_STEP] += earlier < worst && is_in_view(scene, earlier);
}

const TraceEvent *access_chosen(const Scene *scene, TraceKind kind)
{
    int step = 0;
    FOR_EVENTS (event, scene, kind)
        if (is_in_view(scene, event) && step++ == scene->at[AXIS_STEP])
            return event;
    g_assert_not_reached();
}

int access_line(const Scene *scene, TraceKind kind)
{
    const TraceEvent *event = access_chosen(scene, kind);
    return own_line(scene->report, event->file, event->line);
}

const TraceEvent *access_begin(const Scene *scene, TraceKind kind, Drawing *out)
{
    const TraceEvent *event = access_chosen(scene, kind);
    drawing_title(out, scene->picture->name, "counted",
                  event->writes ? "warp %d writes %s[], access %d of %d"
                                : "warp %d reads %s[], access %d of %d",
                  event->warp, *event->variable ? event->variable : "memory",
                  scene->at[AXIS_STEP] + 1, scene_stop_count(scene, AXIS_STEP));
    if (event->line != scene->quoted_line)
        drawing_source(out, scene->report, event->file, event->line);
    drawing_row(out);
    return event;
}

bool access_stride(const TraceEvent *event, int64_t *stride)
{
    int previous = -1, gaps = 0;
    for (int lane = 0; lane < WARP_SIZE; lane++) {
        if (!lane_is_in(event->active, lane))
            continue;
        if (previous >= 0) {
            int64_t gap = (int64_t)event->addresses[lane] - event->addresses[previous];
            if (gaps++ == 0)
                *stride = gap / (lane - previous);
            if (gap != *stride * (lane - previous))
                return false;
        }
        previous = lane;
    }
    return gaps > 0 && *stride % event->width == 0;
}
