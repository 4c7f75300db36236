/* Asks whether the labs' answers get the same verdicts without a GPU as on one. `measure` records
 * what this machine's GPU makes of them, and `compare` sets the model beside that record.
 * docs/course.md says how to run it. */
#include "tests/bench/labs/comparison.h"
#include "tests/bench/labs/stage.h"

#include <stdio.h>

/* Slower work would keep the GPU from the others for seconds. */
#define SLOWEST_SECONDS 0.05

static int most_seconds = 210;
static gboolean publishing;
static char **only, *record_path, *course_folder;

static const GOptionEntry options[] = {
    {"lab", 0, 0, G_OPTION_ARG_STRING_ARRAY, &only, "Grade only this lab; may be repeated", "ID"},
    {"course", 0, 0, G_OPTION_ARG_FILENAME, &course_folder, "Use the course in DIR", "DIR"},
    {"record", 0, 0, G_OPTION_ARG_FILENAME, &record_path,
     "The GPU's figures; default: the course's tests/bench/labs/h100.ini", "FILE"},
    {"seconds", 0, 0, G_OPTION_ARG_INT, &most_seconds,
     "With measure: start nothing after this long", "N"},
    {"publish", 0, 0, G_OPTION_ARG_NONE, &publishing, "With compare: rewrite the course's results",
     NULL},
    {0},
};

static GPtrArray *chosen_among(const GPtrArray *variants)
{
    GPtrArray *chosen = g_ptr_array_new();
    for (guint i = 0; i < variants->len; i++) {
        Variant *variant = variants->pdata[i];
        if (!only || g_strv_contains((const char *const *)only, variant->lab->id))
            g_ptr_array_add(chosen, variant);
    }
    return chosen;
}

static int fail(const char *message)
{
    (void)fprintf(stderr, "%s\n", message);
    return 2;
}

/* Nothing reaches the GPU that has shown any sign of hanging or faulting. */
static int measure(Comparison comparison, gint64 deadline)
{
    g_autoptr(GPtrArray) fit = g_ptr_array_new();
    for (guint i = 0; i < comparison.variants->len; i++) {
        Variant *variant = comparison.variants->pdata[i];
        Outcome model = outcome_of(comparison.modelled, variant);
        g_key_file_remove_group(comparison.measured, variant->id, NULL);
        if (model.is_right && model.seconds < SLOWEST_SECONDS)
            g_ptr_array_add(fit, variant);
    }
    stage_run(fit, true, deadline, comparison.measured);
    int missing = 0;
    for (guint i = 0; i < fit->len; i++) {
        const Variant *variant = fit->pdata[i];
        if (!outcome_of(comparison.measured, variant).exists && ++missing)
            printf("%s was not measured\n", variant->id);
    }
    g_key_file_set_comment(comparison.measured, NULL, NULL, " Written by tests/bench/labs.", NULL);
    g_autoptr(GError) error = NULL;
    if (!g_key_file_save_to_file(comparison.measured, record_path, &error))
        return fail(error->message);
    return missing > 0;
}

static int compare(Comparison comparison, const Course *course)
{
    comparison_print(comparison);
    g_autoptr(GString) summary = g_string_new(NULL);
    int disagreements = comparison_summarise(comparison, summary);
    printf("\n%s", summary->str);
    g_autoptr(GError) error = NULL;
    if (publishing && !results_write(comparison, course->folder, &error))
        return fail(error->message);
    return disagreements > 0;
}

int main(int argc, char **argv)
{
    gint64 start = g_get_monotonic_time();
    g_autoptr(GError) error = NULL;
    g_autoptr(GOptionContext) parser = g_option_context_new("measure|compare");
    g_option_context_add_main_entries(parser, options, NULL);
    if (!g_option_context_parse(parser, &argc, &argv, &error))
        return fail(error->message);
    bool measuring = argc == 2 && g_str_equal(argv[1], "measure");
    if (!measuring && (argc != 2 || !g_str_equal(argv[1], "compare")))
        return fail("Say either measure or compare.");
    if (publishing && (only || measuring))
        return fail("--publish goes with compare, and with all the labs.");
    g_autoptr(Course) course = course_open(course_folder, &error);
    if (!course)
        return fail(error->message);
    record_path =
        record_path ?: g_build_filename(course->folder, "tests/bench/labs/h100.ini", NULL);
    g_autoptr(GKeyFile) modelled = g_key_file_new();
    g_autoptr(GKeyFile) measured = g_key_file_new();
    if (!g_key_file_load_from_file(measured, record_path, G_KEY_FILE_NONE, &error) && !measuring)
        return fail(error->message);

    g_autoptr(GPtrArray) variants = variants_list(course);
    g_autoptr(GPtrArray) chosen = chosen_among(variants);
    stage_run(chosen, false, G_MAXINT64, modelled);
    printf("%u answers were graded without a GPU in %.0f s.\n", chosen->len,
           (double)(g_get_monotonic_time() - start) / G_USEC_PER_SEC);
    Comparison comparison = {chosen, modelled, measured};
    return measuring ? measure(comparison, start + (gint64)most_seconds * G_USEC_PER_SEC)
                     : compare(comparison, course);
}
