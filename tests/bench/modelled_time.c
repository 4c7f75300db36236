/* Compares modelled times with an H100's, over folders of tests/calibration/timing.
 *
 *     bench.modelled_time [--sampled] [--quiet] FOLDER[/FILE.cu]...
 *
 * Launches run whole, as `warpbook run` has them, or with --sampled as a speed check does. */
#include "engine/base/order.h"
#include "tests/support/timing.h"

#include <math.h>
#include <stdio.h>

/* Two launches are ranked if their measured times differ by more than this. */
static const double DISTINCT = 1.15;

static gboolean sampled, quiet;

static void print_launch(const TimedLaunch *launch)
{
    printf("%-44.44s %8.1f %8.1f %6.2f %6.2f %6.2f %6.2f  %-18s %3.0f%%  %-18s %3.0f%%  %s\n",
           launch->name, launch->measured * 1e6, launch->modelled * 1e6,
           launch->modelled / launch->measured, launch->instruction_ratio, launch->l2_ratio,
           launch->dram_ratio, stall_name(stalls_largest(&launch->measured_stalls)),
           100 * launch->measured_stalls.of[stalls_largest(&launch->measured_stalls)],
           stall_name(stalls_largest(&launch->modelled_stalls)),
           100 * launch->modelled_stalls.of[stalls_largest(&launch->modelled_stalls)],
           launch->bottleneck);
}

static void print_ranking(const GArray *launches, bool within_programs)
{
    int pairs = 0, right = 0;
    for (guint i = 0; i < launches->len; i++) {
        for (guint j = 0; j < launches->len; j++) {
            const TimedLaunch *slow = &g_array_index(launches, TimedLaunch, i);
            const TimedLaunch *fast = &g_array_index(launches, TimedLaunch, j);
            if (slow->measured <= DISTINCT * fast->measured ||
                (within_programs && slow->program != fast->program))
                continue;
            pairs++;
            right += slow->modelled > fast->modelled;
        }
    }
    printf("pairs in the right order, %s: %d of %d (%.1f%%)\n",
           within_programs ? "within a program" : "all", right, pairs,
           100.0 * right / MAX(pairs, 1));
}

static void print_summary(const GArray *launches)
{
    g_autoptr(GArray) errors = g_array_new(FALSE, FALSE, sizeof(double));
    double worst = 1;
    guint same_stall = 0, count = launches->len;
    for (guint i = 0; i < count; i++) {
        const TimedLaunch *launch = &g_array_index(launches, TimedLaunch, i);
        double ratio = launch->modelled / launch->measured, error = fabs(ratio - 1);
        g_array_append_val(errors, error);
        worst = MAX(worst, MAX(ratio, 1 / ratio));
        same_stall +=
            stalls_largest(&launch->measured_stalls) == stalls_largest(&launch->modelled_stalls);
    }
    g_array_sort(errors, compare_doubles);
    printf("%u launches: median error %.1f%%, nine in ten within %.1f%%, the worst %.2f times\n",
           count, 100 * g_array_index(errors, double, count / 2),
           100 * g_array_index(errors, double, (count * 9 + 9) / 10 - 1), worst);
    printf("the same main stall: %u (%.1f%%)\n", same_stall, 100.0 * same_stall / count);
    print_ranking(launches, false);
    print_ranking(launches, true);
}

int main(int argc, char **argv)
{
    const GOptionEntry options[] = {
        {"sampled", 0, 0, G_OPTION_ARG_NONE, &sampled, "Run only a sample of each grid", NULL},
        {"quiet", 0, 0, G_OPTION_ARG_NONE, &quiet, "Print only the summary", NULL},
        G_OPTION_ENTRY_NULL};
    g_autoptr(GOptionContext) context = g_option_context_new("FOLDER[/FILE.cu]...");
    g_option_context_add_main_entries(context, options, NULL);
    if (!g_option_context_parse(context, &argc, &argv, NULL) || argc < 2) {
        fputs(g_option_context_get_help(context, TRUE, NULL), stderr);
        return 2;
    }
    g_autoptr(GArray) launches = g_array_new(FALSE, FALSE, sizeof(TimedLaunch));
    for (int i = 1; i < argc; i++)
        timing_compare(argv[i], sampled, launches);
    if (!quiet)
        printf("%-44s %8s %8s %6s %6s %6s %6s  %-23s  %-23s  %s\n", "launch", "H100 us", "model us",
               "ratio", "instr.", "L2", "DRAM", "H100's main stall", "the model's", "bottleneck");
    for (guint i = 0; !quiet && i < launches->len; i++)
        print_launch(&g_array_index(launches, TimedLaunch, i));
    print_summary(launches);
    return 0;
}
