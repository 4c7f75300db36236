/* The two accesses of a race, and the two orders in which they can happen. */
#include "ui/pictures/drawing.h"

#include <string.h>

enum { WHO_WIDTH = 3, ORDER_WIDTH = 9, TRACK = 5 };

static const Finding *finding_at(const Scene *scene, int index)
{
    return scene->report->findings->pdata[index];
}

static void list_races(const Scene *scene, G_GNUC_UNUSED Axis axis, GArray *stops)
{
    for (int i = 0; i < (int)scene->report->findings->len; i++)
        if (finding_at(scene, i)->kind == FINDING_RACE && finding_at(scene, i)->access_count == 2)
            stops_add(stops, i);
}

static int line_in_view(const Scene *scene)
{
    const Finding *race = finding_at(scene, scene->at[AXIS_ITEM]);
    return own_line(scene->report, race->file, race->line);
}

static void aim(Scene *scene, int line)
{
    for (int i = (int)scene->report->findings->len; i-- > 0;)
        if (finding_at(scene, i)->kind == FINDING_RACE && finding_at(scene, i)->line == line)
            scene->at[AXIS_ITEM] = i;
}

/* With as many coordinates as it takes to tell it from `other`. */
static Spelt spell_position(Dim3 position, Dim3 other)
{
    Spelt spelt;
    const char *format = position.z | other.z   ? "(%u, %u, %u)"
                         : position.y | other.y ? "(%u, %u)"
                                                : "%u";
    g_snprintf(spelt.text, sizeof spelt.text, format, position.x, position.y, position.z);
    return spelt;
}

static const char *letter_of(const FindingAccess *access)
{
    return access->writes ? "W" : "R";
}

static void add_access(Drawing *out, const Scene *scene, const Finding *race, int side)
{
    const FindingAccess *access = &race->accesses[side], *other = &race->accesses[!side];
    Style style = style_series(side) | STYLE_BOLD;
    g_autoptr(Line) who = line_new();
    line_addf(who, style, "%c  ", 'A' + side);
    line_addf(who, STYLE_PLAIN,
              access->writes ? "thread %s of block %s writes" : "thread %s of block %s reads",
              spell_position(access->thread, other->thread).text,
              spell_position(access->block, other->block).text);
    styled_add_wrapped(out->body, who, out->width);
    Line *strip = drawing_row(out);
    line_addf(strip, STYLE_MUTED, "%*swarp %-3d", WHO_WIDTH, "", access->warp);
    add_lane_strip(strip, style | STYLE_REVERSE, letter_of(access), 1U << access->lane % WARP_SIZE);
    drawing_source(out, scene->report, race->file, access->line);
}

static void add_outcome(Line *row, const Finding *race, int first)
{
    const FindingAccess *early = &race->accesses[first], *late = &race->accesses[!first];
    if (early->writes && late->writes)
        line_addf(row, STYLE_PLAIN, "%c's value stays", 'A' + !first);
    else if (early->writes)
        line_addf(row, STYLE_PLAIN, "%c sees %c's value", 'A' + !first, 'A' + first);
    else
        line_addf(row, STYLE_PLAIN, "%c sees the old value", 'A' + first);
}

static void add_order(Drawing *out, const Finding *race, int first)
{
    int track = out->width >= PICTURE_WIDTH ? 2 * TRACK : TRACK - 2;
    for (int side = 0; side < 2; side++) {
        Line *row = drawing_row(out);
        add_field(row, STYLE_MUTED, side ? "" : first ? "or" : "Either", ORDER_WIDTH - 1);
        line_addf(row, style_series(side) | STYLE_BOLD, "%c ", 'A' + side);
        line_repeat(row, STYLE_BORDER | STYLE_GRID, "─", side == first ? track : 2 * track);
        line_add(row, style_series(side) | STYLE_BOLD | STYLE_REVERSE,
                 letter_of(&race->accesses[side]));
        line_repeat(row, STYLE_BORDER | STYLE_GRID, "─", side == first ? 2 * track : track);
        line_add(row, STYLE_BORDER | STYLE_GRID, "▶  ");
        if (side == 0)
            add_outcome(row, race, first);
    }
}

static void notice(Drawing *out, const Finding *race)
{
    const FindingAccess *a = &race->accesses[0], *b = &race->accesses[1];
    if (memcmp(&a->block, &b->block, sizeof a->block) != 0)
        drawing_notice(out, "Blocks run in any order, and __syncthreads() does not join them, so "
                            "both orders can happen.");
    else if (a->warp != b->warp)
        drawing_notice(out, "Warps run in any order, and no barrier lies between A and B, so both "
                            "orders can happen.");
    else
        drawing_notice(out, "Lanes need not move in step, and no barrier lies between A and B, so "
                            "both orders can happen.");
}

static void draw(const Scene *scene, Drawing *out)
{
    const Finding *race = finding_at(scene, scene->at[AXIS_ITEM]);
    drawing_title(out, "Race", "counted",
                  race->variable ? "two threads meet at %s" : "two threads meet at one address",
                  race->variable);
    for (int side = 0; side < 2; side++) {
        drawing_row(out);
        add_access(out, scene, race, side);
    }
    for (int first = 0; first < 2; first++) {
        drawing_row(out);
        add_order(out, race, first);
    }
    drawing_key(out, STYLE_REVERSE, "R", "read");
    drawing_key(out, STYLE_REVERSE, "W", "write");
    drawing_key(out, STYLE_BORDER, "·", "the warp's other lanes");
    drawing_key(out, STYLE_BORDER, "─▶", "time");
    notice(out, race);
}

const Picture race_picture = {.name = "Race",
                              .axes = {"race"},
                              .stops = list_races,
                              .aim = aim,
                              .line = line_in_view,
                              .draw = draw};
