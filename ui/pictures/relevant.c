/* Chooses the one picture to show unasked: that of a race, of a wrong output, of the first failed
 * budget, or else of a line that wastes much of the cost. */
#include "ui/pictures/drawing.h"
#include "ui/pictures/heat.h"

#include <string.h>

static const Picture *const waste_pictures[WASTE_COUNT] = {&sectors_picture, &banks_picture,
                                                           &lanes_picture};

static bool show_line(Scene *scene, const Picture *picture, int line)
{
    Scene turned = *scene;
    if (!scene_show(&turned, picture, line) || scene_line(&turned) != line)
        return false;
    *scene = turned;
    return true;
}

/* The line that loses most to a waste, or to any for WASTE_COUNT, if that waste in all is more
 * than `least` of the cost. */
static bool show_waste(Scene *scene, Waste wanted, double least)
{
    g_autoptr(Heat) heat = heat_new(scene);
    const LineProfile *worst[WASTE_COUNT] = {0};
    double sums[WASTE_COUNT] = {0};
    Waste chosen = wanted % WASTE_COUNT;
    for (Waste waste = 0; waste < WASTE_COUNT; waste++) {
        for (int i = 0; i < (int)heat->lines->len; i++) {
            const LineProfile *line = heat_line(heat, i);
            double cost = waste_cost(&line->counters, waste);
            sums[waste] += cost;
            if (cost > (worst[waste] ? waste_cost(&worst[waste]->counters, waste) : 0) &&
                own_line(scene->report, line->file, 1))
                worst[waste] = line;
        }
        if (wanted == WASTE_COUNT && sums[waste] > sums[chosen])
            chosen = waste;
    }
    return worst[chosen] && sums[chosen] > least * heat->total &&
           show_line(scene, waste_pictures[chosen], worst[chosen]->line);
}

static bool explain_finding(Scene *scene, const Finding *finding)
{
    if (finding->kind == FINDING_RACE && finding->access_count == 2)
        return scene_show(scene, &race_picture, finding->line);
    bool is_about_lanes =
        finding->kind == FINDING_BARRIER_DIVERGENCE || finding->kind == FINDING_BAD_MASK;
    return is_about_lanes && show_waste(scene, WASTE_LANES, 0);
}

/* When every element is wrong the map says nothing, and a hand-made fragment is the suspect. */
static bool explain_case(Scene *scene)
{
    Scene map = *scene;
    if (!scene_show(&map, &wrong_picture, 0))
        return false;
    const WrongMap *wrong = ((Check *)scene->report->checks->pdata[map.at[AXIS_ITEM]])->wrong;
    if (wrong->wrong == wrong->rows * wrong->columns)
        return scene->report->source && strstr(scene->report->source, "mma.") &&
               scene_show(scene, &fragment_picture, 0);
    *scene = map;
    return true;
}

static bool is_about(const Check *check, const char *pattern)
{
    return (check->topic && g_regex_match_simple(pattern, check->topic, 0, 0)) ||
           (check->diagnosis && g_regex_match_simple(pattern, check->diagnosis, 0, 0));
}

/* A budget names a counter or a figure, and has an id. Their words tell what it is about. */
static bool explain_budget(Scene *scene, const Check *check)
{
    const double NOTABLE = 0.2;
    const Timeline *timeline = scene->report->timeline;
    if (is_about(check, "occupancy|resident|^registers|^shared_bytes"))
        return scene_show(scene, &occupancy_picture, 0);
    if (is_about(check, "intensity|reuse") && scene_show(scene, &roofline_picture, 0))
        return true;
    static const char *const topics[] = {"sector|global_bytes", "bank|wavefront|shared_atomics",
                                         "lane|diverg|instructions"};
    for (Waste waste = 0; waste < WASTE_COUNT; waste++)
        if (is_about(check, topics[waste]) &&
            show_waste(scene, waste, is_about(check, "ratio|lane") ? 0 : NOTABLE))
            return true;
    if (check->line > 0 && show_line(scene, &source_picture, check->line))
        return true;
    if (!timeline || is_about(check, "leak|allocation|flops"))
        return false;
    bool is_about_links =
        timeline->gpu_count > 1 && is_about(check, "staged|link|traffic|host|mesh");
    return scene_show(scene, is_about_links ? &links_picture : &timeline_picture, 0);
}

static bool uses_several_streams(const Timeline *timeline)
{
    for (guint i = 0; timeline && i < timeline->activities->len; i++) {
        const Activity *activity = &g_array_index(timeline->activities, Activity, i);
        if (activity->stream > 0 || activity->gpu > 0)
            return true;
    }
    return false;
}

static bool explain(Scene *scene, Illustration *place)
{
    const Report *report = scene->report;
    /* A lab that is passed has allowed for some waste. */
    double large = report->graded && report->status == STATUS_PASSED ? 0.5 : 0.25;
    for (guint i = 0; i < report->findings->len; i++) {
        const Finding *finding = report->findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR) {
            place->finding = finding;
            return explain_finding(scene, finding);
        }
    }
    const Check *focus = report_focus(report);
    bool has_failed = focus && focus->status == STATUS_FAILED;
    place->check = has_failed ? focus : NULL;
    if (has_failed && focus->kind == CHECK_CASE)
        return explain_case(scene);
    if (has_failed && focus->kind == CHECK_BUDGET)
        return explain_budget(scene, focus);
    return show_waste(scene, WASTE_COUNT, large) ||
           (uses_several_streams(report->timeline) && scene_show(scene, &timeline_picture, 0)) ||
           (has_failed && scene_show(scene, &source_picture, 0));
}

bool scene_explain(Scene *scene, Illustration *place)
{
    Illustration ignored;
    return scene->report->status != STATUS_ERROR && explain(scene, place ? place : &ignored);
}

ReportText *scene_lay_out_report(const Scene *scene, Wrapping wrapping)
{
    Scene chosen = *scene;
    chosen.width = wrapping.width;
    chosen.in_report = true;
    g_autoptr(StyledText) rows = styled_new();
    Illustration picture = {.rows = rows};
    if (!scene_explain(&chosen, &picture))
        return report_lay_out(scene->report, wrapping, NULL);
    chosen.quoted_line = picture.check ? picture.check->line : 0;
    picture.line = scene_line(&chosen);
    scene_draw(&chosen, rows);
    return report_lay_out(scene->report, wrapping, &picture);
}
