/* Why an element is wrong: the inputs that it was made from beside those of a right answer, and the
 * way that one of them took through the code. The items are wrong elements, and the steps that
 * way's lines. */
#include "ui/pictures/usage.h"

enum { TEXT_INDENT = 7 };

static const Why *why_of(const Scene *scene)
{
    const Check *focus = report_focus(scene->report);
    return focus ? focus->why : NULL;
}

static const WhyElement *element_of(const Scene *scene)
{
    const GPtrArray *elements = why_of(scene)->elements;
    return elements->pdata[CLAMP(scene->at[AXIS_ITEM], 0, (int)elements->len - 1)];
}

static void list_stops(const Scene *scene, Axis axis, GArray *stops)
{
    const Why *why = why_of(scene);
    if (why && why->elements->len > 0)
        stops_add_range(stops,
                        (int)(axis == AXIS_ITEM ? why->elements : element_of(scene)->route)->len);
}

const WhyStep *scene_why_step(const Scene *scene)
{
    if (scene->picture != &why_picture)
        return NULL;
    const WhyElement *element = element_of(scene);
    guint chosen = (guint)scene->at[AXIS_STEP];
    return chosen < element->route->len ? element->route->pdata[chosen] : element->store;
}

static int line_in_view(const Scene *scene)
{
    const WhyStep *step = scene_why_step(scene);
    return step ? own_line(scene->report, step->file, step->line) : 0;
}

/* On a screen of its own, where its height is limited and keys step through it. */
static bool is_browsed(const Scene *scene)
{
    return !scene->in_report && scene->height < PICTURE_UNLIMITED;
}

static void add_step(const Scene *scene, Drawing *out, const WhyStep *step, bool is_chosen)
{
    Line *row = drawing_row(out);
    row->target = own_line(scene->report, step->file, step->line);
    line_add(row, STYLE_ACCENT | STYLE_GRID, is_chosen ? "▸" : " ");
    line_addf(row, STYLE_MUTED, "%3d ", step->line);
    line_add(row, STYLE_BORDER | STYLE_GRID, "│ ");
    add_code(row, scene->report, step->file, step->line, out->width - row->width);
    if (!step->text)
        return;
    g_autofree char *text = step->called_from ? g_strdup_printf("%s (Called from line %d.)",
                                                                step->text, step->called_from)
                                              : g_strdup(step->text);
    styled_add_prose(out->body, STYLE_MUTED, text, TEXT_INDENT, out->width);
}

/* A report keeps both ends of a long way, since nobody can step through it there. */
static void add_steps(const Scene *scene, Drawing *out, const GPtrArray *route, int most)
{
    int count = (int)route->len, chosen = scene->at[AXIS_STEP];
    Window window = window_around(chosen, count, most);
    bool keeps_end = !is_browsed(scene);
    for (int i = 0; i < count; i++) {
        if ((i >= window.first && i < window.end) || (keeps_end && i == count - 1))
            add_step(scene, out, route->pdata[i], !keeps_end && i == chosen);
        else if (keeps_end && i == window.end)
            line_add(drawing_row(out), STYLE_MUTED | STYLE_GRID, "   ⋮");
    }
}

static void add_route(const Scene *scene, Drawing *out, const WhyElement *element)
{
    enum { MOST_STEPS = 7 };
    drawing_row(out);
    if (is_browsed(scene))
        drawing_prose(out, STYLE_BOLD, "%s step %d of %u", element->route_title,
                      scene->at[AXIS_STEP] + 1, element->route->len);
    else
        drawing_prose(out, STYLE_BOLD, "%s", element->route_title);
    int start = (int)out->body->len;
    for (int most = MOST_STEPS; most > 0; most--) {
        g_ptr_array_set_size(out->body, start);
        add_steps(scene, out, element->route, most);
        if (!is_browsed(scene) || drawing_rows_left(out) >= 0)
            break;
    }
}

/* Those that differ or, if none does, all. */
static GPtrArray *inputs_to_draw(const WhyElement *element)
{
    enum { MOST_INPUTS = 2 };
    GPtrArray *chosen = g_ptr_array_new();
    for (int takes_all = 0; takes_all < 2 && chosen->len == 0; takes_all++)
        for (guint i = 0; i < element->inputs->len && chosen->len < MOST_INPUTS; i++)
            if (takes_all || ((WhyInput *)element->inputs->pdata[i])->differs)
                g_ptr_array_add(chosen, element->inputs->pdata[i]);
    return chosen;
}

static void add_inputs(const Scene *scene, Drawing *out, const WhyElement *element)
{
    enum { MOST_ROWS = 12, FEWEST_ROWS = 5, ROWS_OF_ROUTE = 6 };
    bool is_compared = why_of(scene)->is_compared;
    g_autoptr(GPtrArray) inputs = inputs_to_draw(element);
    int room = is_browsed(scene) ? drawing_rows_left(out) - ROWS_OF_ROUTE - 1 : MOST_ROWS;
    int count = MIN((int)inputs->len, MAX(room / (FEWEST_ROWS + 1), 1));
    for (int i = 0; i < count; i++) {
        if (i > 0 || !is_browsed(scene))
            drawing_row(out);
        usage_draw(out, inputs->pdata[i], is_compared, room / count);
    }
    if (count > 0)
        usage_add_keys(out, is_compared);
}

static void draw(const Scene *scene, Drawing *out)
{
    const Why *why = why_of(scene);
    const WhyElement *element = element_of(scene);
    drawing_title(out, "Why it is wrong", "counted", "%s", element->name);
    drawing_prose(out, STYLE_PLAIN,
                  why->traced.whole_numbers ? "With %s, and simpler inputs: %s %s"
                                            : "With %s: %s %s",
                  why->traced.name, element->message, element->store ? element->store->text : "");
    add_inputs(scene, out, element);
    if (element->route_title)
        add_route(scene, out, element);
    drawing_notice(out, "%s", element->summary);
}

const Picture why_picture = {.name = "Why",
                             .axes = {"element", [AXIS_STEP] = "step"},
                             .stops = list_stops,
                             .line = line_in_view,
                             .draw = draw};
