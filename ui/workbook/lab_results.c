/* What the results pane says. */
#include "ui/markdown/widgets.h"
#include "ui/workbook/bench.h"

static void add_invitation(StyledText *out, const LabView *self, int width)
{
    g_autoptr(Line) line = line_new();
    line_add_stressed(line, STYLE_MUTED, STYLE_ACCENT | STYLE_BOLD,
                      self->bench ? "{Ctrl-R} runs your program." : "{Ctrl-R} checks your code.");
    if (self->lab && self->progress->attempts->len > 0) {
        line_add(line, STYLE_MUTED, " So far: ");
        widget_add_lab_state(line, self->progress);
    }
    styled_add_wrapped(out, line, width);
}

Scene lab_scene(const LabView *self)
{
    Scene scene = scene_of(self->report);
    scene.earlier = self->progress->attempts;
    scene.solution = self->solution;
    return scene;
}

void lab_add_time(const LabView *self, Line *line)
{
    g_autoptr(GArray) times = times_of_report(self->report);
    const TimeTaken *own = times->len > 0 ? &g_array_index(times, TimeTaken, 0) : NULL;
    if (!own || own->is_rough)
        return;
    g_autoptr(GArray) earlier_times = g_array_new(FALSE, FALSE, sizeof(TimeTaken));
    attempts_add_times(self->progress->attempts, self->report, earlier_times);
    const TimeTaken *earlier = times_find(earlier_times, own, true);
    line_add_stressed(line, STYLE_MUTED, STYLE_BOLD,
                      own->figure == FIGURE_MEASURED ? "· {%s} measured " : "· {%s} modelled ",
                      spell_seconds(own->seconds).text);
    if (earlier)
        line_addf(line, STYLE_MUTED, "· was %s ", spell_seconds(earlier->seconds).text);
}

const StyledText *lab_results(LabView *self, int width)
{
    if (width == self->results_width)
        return self->results->rows;
    self->results_width = width;
    report_text_free(self->results);
    if (self->report && self->bench) {
        self->results = bench_lay_out(self, width);
    } else if (self->report) {
        Scene scene = lab_scene(self);
        self->results = scene_lay_out_report(&scene, (Wrapping){width, BREAK_TO_FIT}, true);
    } else {
        self->results = report_text_new();
        add_invitation(self->results->rows, self, width);
    }
    return self->results->rows;
}
