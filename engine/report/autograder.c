/* Gradescope, Autolab and PrairieLearn. Each takes a score as final, so a run that is no grade
 * gives them only words. */
#include "engine/base/json.h"
#include "engine/report/ci_parts.h"

#include <string.h>

/* PrairieLearn refuses results over 1 MB, so these are the shares of that for text. */
enum { MOST_OUTPUT_BYTES = 200 * 1000, MOST_DETAIL_BYTES = 200 * 1000 };

static json_t *json_clipped(const char *text, size_t most)
{
    g_autofree char *start = g_strndup(text, most);
    g_autofree char *clipped =
        g_strdup_printf(strlen(text) > most ? "%s\n[cut short]" : "%s", start);
    return json_text(clipped);
}

typedef json_t *TestWriter(const CiTest *test, json_t *name, json_t *details);

/* A check that is skipped and worth nothing, as speed is without a GPU, would look like a fault. */
static json_t *list_tests(CiRun run, TestWriter *write)
{
    json_t *list = json_array();
    for (guint i = 0; i < run.count; i++) {
        g_autoptr(GArray) tests = ci_tests(&run.labs[i]);
        size_t share = MOST_DETAIL_BYTES / run.count / tests->len;
        for (guint j = 0; j < tests->len; j++) {
            const CiTest *test = &g_array_index(tests, CiTest, j);
            g_autofree char *name = g_strconcat(test->lab->report->lab, ": ", test->name, NULL);
            if (test->status != STATUS_SKIPPED || test->max_score > 0)
                json_array_append_new(
                    list, write(test, json_text(name), json_clipped(test->details, share)));
        }
    }
    return list;
}

static json_t *json_output(CiRun run)
{
    g_autofree char *text = ci_text(run);
    return json_clipped(text, MOST_OUTPUT_BYTES);
}

static json_t *gradescope_test(const CiTest *test, json_t *name, json_t *details)
{
    return json_pack("{so ss so so ss so ss ss}", "name", name, "name_format", "text", "score",
                     json_figure(test->score), "max_score", json_figure(test->max_score), "status",
                     test->status == STATUS_PASSED ? "passed" : "failed", "output", details,
                     "output_format", "text", "visibility", "visible");
}

char *ci_gradescope(CiRun run)
{
    CiTotal total = ci_total(run);
    json_auto_t *results =
        json_pack("{so ss}", "output", json_output(run), "output_format", "text");
    if (total.is_grade) {
        json_object_set_new(results, "score", json_figure(total.score));
        json_object_set_new(results, "tests", list_tests(run, gradescope_test));
    }
    return json_to_text(results, JSON_INDENT(2));
}

char *ci_autolab(CiRun run)
{
    g_autofree char *text = ci_text(run);
    if (!ci_total(run).is_grade)
        return g_steal_pointer(&text);
    json_t *scores = json_object();
    for (guint i = 0; i < run.count; i++)
        json_object_set_new(scores, run.labs[i].report->lab,
                            json_figure(run.labs[i].report->score));
    json_auto_t *results = json_pack("{so}", "scores", scores);
    g_autofree char *last_line = json_to_text(results, 0);
    return g_strconcat(text, last_line, NULL);
}

static json_t *prairielearn_test(const CiTest *test, json_t *name, json_t *details)
{
    return json_pack("{so so so so so}", "name", name, "points", json_figure(test->score),
                     "max_points", json_figure(test->max_score), "message",
                     json_clipped(test->message, MOST_DETAIL_BYTES / 1000), "output", details);
}

char *ci_prairielearn(CiRun run)
{
    CiTotal total = ci_total(run);
    json_auto_t *results =
        json_pack("{sb so}", "gradable", total.is_grade, "output", json_output(run));
    if (total.is_grade) {
        double fraction =
            total.max_score > 0 ? total.score / total.max_score : !ci_exit_status(run);
        json_object_set_new(results, "score", json_figure(fraction));
        json_object_set_new(results, "tests", list_tests(run, prairielearn_test));
    } else {
        json_object_set_new(results, "message", json_string("This could not be graded here."));
    }
    return json_to_text(results, JSON_INDENT(2));
}
