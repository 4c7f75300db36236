#include "engine/debug/replay/trail.h"

#include "engine/sim/machine/access.h"

enum { MOST_TOUCHES = 1024 };

Trail *trail_new(void)
{
    Trail *trail = g_new0(Trail, 1);
    trail->touches = g_array_new(FALSE, FALSE, sizeof(Touch));
    return trail;
}

void trail_free(Trail *trail)
{
    g_array_unref(trail->touches);
    g_free(trail->product);
    g_free(trail);
}

void trail_reset(Trail *trail)
{
    trail->footing_count = trail->parting_count = 0;
    trail->latest = (Footing){0};
    trail->arrival = trail->arrival_before = 0;
    g_array_set_size(trail->touches, 0);
    g_clear_pointer(&trail->product, g_free);
}

void trail_assign(Trail *fresh, const Trail *from)
{
    GArray *touches = fresh->touches;
    *fresh = *from;
    fresh->touches = touches;
    fresh->product = from->product ? g_memdup2(from->product, from->product->bytes) : NULL;
    for (guint i = 0; i < from->touches->len; i++)
        if (g_array_index(from->touches, Touch, i).tick >= from->arrival_before)
            g_array_append_val(touches, g_array_index(from->touches, Touch, i));
}

static void compare_with_footing(PointVisit *visit, const Footing *footing)
{
    const Site *from = footing->site, *to = visit->site;
    uint32_t lanes = footing->lanes & visit->lanes;
    if (footing->depth != visit->warp->depth || !site_is_on_line_of(from, to))
        return;
    visit->arriving &= ~lanes;
    if (from > to && from->run == to->run)
        visit->repeating |= lanes;
}

static void move_footings(Trail *trail, PointVisit *visit)
{
    Footing now = {visit->lanes, visit->warp->depth, visit->site, visit->tick, visit->site->line};
    for (uint32_t i = trail->footing_count; i-- > 0;) {
        Footing *footing = &trail->footings[i];
        if (!(footing->lanes & visit->lanes))
            continue;
        compare_with_footing(visit, footing);
        now.line = visit->site->is_closing ? footing->line : now.line;
        footing->lanes &= ~visit->lanes;
        if (!footing->lanes)
            *footing = trail->footings[--trail->footing_count];
    }
    trail->latest = trail->footings[trail->footing_count++] = now;
}

static void follow_partings(Trail *trail, uint32_t lanes)
{
    uint32_t before = trail->latest.lanes, kept = 0;
    if (lanes == before)
        return;
    for (uint32_t i = 0; i < trail->parting_count; i++) {
        Parting parting = trail->partings[i];
        bool has_met_again = !(parting.lanes & ~lanes);
        if (!has_met_again)
            trail->partings[kept++] = parting;
    }
    trail->parting_count = kept;
    if (!(before & lanes) || !(before & ~lanes))
        return;
    if (kept == WARP_SIZE)
        memmove(trail->partings, trail->partings + 1, --trail->parting_count * sizeof(Parting));
    trail->partings[trail->parting_count++] = (Parting){before, before & lanes, trail->latest.line};
}

void trail_visit(Trail *trail, PointVisit *visit)
{
    visit->arriving = visit->lanes;
    follow_partings(trail, visit->lanes);
    move_footings(trail, visit);
    if (visit->site->arrival != ARRIVES_IF_NEW_LINE)
        visit->arriving = visit->site->arrival == ARRIVES_ALWAYS ? visit->lanes : 0;
    if (visit->arriving) {
        trail->arrival_before = trail->arrival;
        trail->arrival = visit->tick;
    }
}

uint64_t access_generic_address(const AccessEvent *event)
{
    return event->space == PTX_SPACE_SHARED ? (uint64_t)WINDOW_SHARED << 32 | event->address
                                            : event->address;
}

void trail_touch(Trail *trail, const AccessEvent *event)
{
    if (trail->touches->len == MOST_TOUCHES)
        g_array_remove_range(trail->touches, 0, MOST_TOUCHES / 2);
    const MemoryDetail *detail = event->request->detail;
    Touch touch = {.tick = trail->latest.tick,
                   .address = access_generic_address(event),
                   .lanes = event->pattern->key.mask,
                   .width = event->pattern->key.width,
                   .reads = access_reads(detail),
                   .writes = detail->flags & ACCESS_WRITES};
    memcpy(touch.offsets, &event->pattern->offsets, sizeof touch.offsets);
    g_array_append_val(trail->touches, touch);
}

const Footing *trail_footing(const Trail *trail, uint32_t lane)
{
    for (uint32_t i = 0; i < trail->footing_count; i++)
        if (has_lane(trail->footings[i].lanes, lane))
            return &trail->footings[i];
    return NULL;
}

int trail_parting_line(const Trail *trail, uint32_t lane, uint32_t other)
{
    for (uint32_t i = trail->parting_count; i-- > 0;) {
        Parting parting = trail->partings[i];
        if (has_lane(parting.lanes, lane) && has_lane(parting.lanes, other) &&
            has_lane(parting.first, lane) != has_lane(parting.first, other))
            return parting.line;
    }
    return 0;
}
