/* Turns the reports into content/gains.md and into the sentences that a passed check shows. */
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/grade/worker/checks.h"
#include "engine/report/figures.h"
#include "tests/bench/labs/variant.h"

#include <string.h>

/* Costs closer than this are tied. A GPU's times repeat within 3%; the model's repeat exactly. */
#define MEASURED_TIE 1.05
#define MODELLED_TIE 1.01

/* One lab's variants: the starter, the solution, then the others. */
typedef struct {
    Variant **all;
    guint count;
} Family;

typedef struct {
    int same, opposite, undecided; /* pairs that the GPU tells apart, by what the model says */
    int tied;                      /* the other pairs */
} Ranking;

static Family family_at(const GPtrArray *variants, guint first)
{
    Family family = {(Variant **)variants->pdata + first, 1};
    while (first + family.count < variants->len &&
           family.all[family.count]->lab == family.all[0]->lab)
        family.count++;
    return family;
}

/* -1, 0 or 1; or 2 when either has no cost. */
static int order(const Variant *a, const Variant *b, Stage stage, double tie)
{
    double first = variant_cost(a, stage), second = variant_cost(b, stage);
    return first <= 0 || second <= 0 ? 2 : (first > second * tie) - (second > first * tie);
}

static void rank(Family family, Ranking *ranking, GString *disagreements)
{
    for (guint i = 0; i < family.count; i++) {
        for (guint j = i + 1; j < family.count; j++) {
            const Variant *a = family.all[i], *b = family.all[j];
            int measured = order(a, b, STAGE_GPU, MEASURED_TIE);
            int modelled = order(a, b, STAGE_MODEL, MODELLED_TIE);
            if (measured == 2 || modelled == 2)
                continue;
            ++*(measured == 0          ? &ranking->tied
                : modelled == measured ? &ranking->same
                : modelled == 0        ? &ranking->undecided
                                       : &ranking->opposite);
            if (measured != 0 && modelled != measured)
                g_string_append_printf(disagreements, "| `%s` | `%s` | `%s` | %s |\n", a->lab->id,
                                       (measured < 0 ? a : b)->name, (measured < 0 ? b : a)->name,
                                       modelled == 0 ? "a tie" : "the opposite");
        }
    }
}

static Spelt spell_cost(const Variant *variant, Stage stage)
{
    double cost = variant_cost(variant, stage);
    if (cost <= 0)
        return (Spelt){""};
    return variant->has_baseline ? spell_seconds(cost) : spell_number(1 / cost);
}

static const char *verdict(const Report *report)
{
    return report ? status_name(report->status) : "not run";
}

/* Answers that the simulator stopped have nothing to show, unless one is the starter. */
static void write_family(GString *page, Family family)
{
    const Variant *solution = family.all[1];
    const Report *report = solution->reports[STAGE_GPU];
    g_string_append_printf(page, "\n## %s\n\n", solution->lab->id);
    for (guint i = 0; i < report->checks->len; i++) {
        const Check *check = report->checks->pdata[i];
        if (check->kind == CHECK_SPEED)
            g_string_append_printf(page, "%s: %s.\n\n", check->name, check->message);
    }
    bool timed = variant_cost(solution, STAGE_GPU) > 0;
    g_string_append_printf(page, "| Answer | Simulator | GPU |%s\n|---|---|---|%s\n",
                           timed ? " Measured | Modelled |" : "", timed ? "--:|--:|" : "");
    for (guint i = 0; i < family.count; i++) {
        const Variant *variant = family.all[i];
        if (i > 0 && !variant->reports[STAGE_GPU])
            continue;
        g_string_append_printf(page, "| `%s` | %s | %s |", variant->name,
                               verdict(variant->reports[STAGE_SIMULATOR]),
                               verdict(variant->reports[STAGE_GPU]));
        if (timed)
            g_string_append_printf(page, " %s | %s |", spell_cost(variant, STAGE_GPU).text,
                                   spell_cost(variant, STAGE_MODEL).text);
        g_string_append_c(page, '\n');
    }
}

static void note_gain(GKeyFile *gains, Family family, const char *gpu)
{
    const Variant *starter = family.all[0], *solution = family.all[1];
    const Check *check = speed_check_of(solution->reports[STAGE_GPU]);
    double before = variant_cost(starter, STAGE_GPU), after = variant_cost(solution, STAGE_GPU);
    if (!check)
        return;
    g_autoptr(GString) text = g_string_new(NULL);
    if (check->timing && before > 0)
        g_string_printf(text, "On an %s the solution takes %s and the starter %s (measured). ", gpu,
                        spell_seconds(after).text, spell_seconds(before).text);
    else if (check->timing)
        g_string_printf(text, "On an %s the solution takes %s and %s %s (measured). ", gpu,
                        spell_seconds(after).text, check->timing->baseline,
                        spell_seconds(check->timing->baseline_seconds).text);
    else if (before > 0)
        g_string_printf(text,
                        "On an %s the solution does %s times as well as the starter "
                        "(measured). ",
                        gpu, spell_number(before / after).text);
    g_string_append(text, "For a real GPU's figures, run: warpbook read gains");
    g_key_file_set_string(gains, RECORDED_GAINS_GROUP, solution->lab->id, text->str);
}

static void write_opening(GString *page, const GPtrArray *variants, int labs, const char *gpu)
{
    guint on_gpu = 0;
    for (guint i = 0; i < variants->len; i++)
        on_gpu += ((const Variant *)variants->pdata[i])->reports[STAGE_GPU] != NULL;
    g_string_append_printf(
        page,
        "# What the labs gain\n\n"
        "The %d labs for one GPU come with %u answers: starters, solutions, other right answers "
        "and\ntypical wrong ones. All were graded on the simulator, and %u of them on an %s.\n"
        "Every right answer passes on both, and no other passes on either. The rest never reach "
        "the "
        "GPU:\nthe simulator finds a fault or a wrong result first, or they would take too "
        "long.\n\n"
        "*Measured* is the median time of the lab's speed check, from a cold L2 cache, and "
        "*modelled* is the\nsimulator's time for the same work. Labs with host code show their "
        "check's own figure from one run,\nwhere more is better. The line above each table is the "
        "solution's result.\n\n"
        "This page is written by a benchmark:\n\n"
        "```sh\ncmake --build build --target bench.labs\n"
        "build/tests/bench/bench.labs /tmp/reports --publish\n```\n",
        labs, variants->len, on_gpu, gpu);
}

static void write_ranking(GString *page, Ranking ranking, const char *disagreements)
{
    int pairs = ranking.same + ranking.opposite + ranking.undecided;
    g_string_append_printf(
        page,
        "\n## How well the simulator ranks answers\n\n"
        "Take every pair of answers to one lab that has both a measured and a modelled figure. "
        "The GPU puts\n%d pairs within %.0f%% of each other; those are ties, and are left out. "
        "Of the other %d, the simulator\nputs **%d (%.0f%%) in the same order** and %d in the "
        "opposite order. It puts %d within %.0f%%, which also\ncounts as a miss.\n\n"
        "| Lab | Faster on the GPU | Slower | The model says |\n|---|---|---|---|\n%s",
        ranking.tied, 100 * (MEASURED_TIE - 1), pairs, ranking.same,
        100.0 * ranking.same / MAX(pairs, 1), ranking.opposite, ranking.undecided,
        100 * (MODELLED_TIE - 1), disagreements);
}

bool results_write(const GPtrArray *variants, const char *course_folder, GError **error)
{
    for (guint i = 0; i < variants->len; i++) {
        const Variant *variant = variants->pdata[i];
        if (!variant_is_as_expected(variant))
            return error_set(error, ERROR_USAGE, "%s of %s lacks the verdicts that it should have",
                             variant->name, variant->lab->id);
    }
    const char *gpu = family_at(variants, 0).all[1]->reports[STAGE_GPU]->device + strlen("gpu:");
    g_autoptr(GString) page = g_string_new(NULL);
    g_autoptr(GString) tables = g_string_new(NULL);
    g_autoptr(GString) disagreements = g_string_new(NULL);
    g_autoptr(GKeyFile) gains = g_key_file_new();
    Ranking ranking = {0};
    int labs = 0;
    for (guint first = 0; first < variants->len; labs++) {
        Family family = family_at(variants, first);
        write_family(tables, family);
        note_gain(gains, family, gpu);
        rank(family, &ranking, disagreements);
        first += family.count;
    }
    write_opening(page, variants, labs, gpu);
    g_string_append(page, tables->str);
    write_ranking(page, ranking, disagreements->str);
    g_key_file_set_comment(gains, NULL, NULL, " Written by tests/bench/labs.", NULL);

    g_autofree char *page_path = g_build_filename(course_folder, "content", "gains.md", NULL);
    g_autofree char *path = g_build_filename(course_folder, "labs", RECORDED_GAINS_FILE, NULL);
    return text_write(page_path, page->str, error) && g_key_file_save_to_file(gains, path, error);
}
