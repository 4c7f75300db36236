/* warpbook lab verify: proves labs, and checks their links and hints. */
#include "engine/base/error.h"
#include "ui/commands/command.h"
#include "ui/commands/links.h"
#include "ui/commands/waiting.h"

#include <libintl.h>

enum { DEFAULT_SEEDS = 20, MOST_SEEDS = 10000, UNSET = G_MININT };

static int seeds = UNSET;
static gboolean quick, untimed, only_chapters;

typedef struct {
    int counts[REMARK_UNABLE + 1];
} Tally;

static void print_remark(void *context, RemarkKind kind, const char *text)
{
    static const char *const marks[] = {"✓", "!", "✗", "✗", "-"};
    static const Style styles[] = {STYLE_GOOD, STYLE_WARNING, STYLE_BAD | STYLE_BOLD,
                                   STYLE_BAD | STYLE_BOLD, STYLE_WARNING};
    Tally *tally = context;
    tally->counts[kind]++;
    g_autoptr(Line) mark = line_new();
    line_addf(mark, styles[kind], "  %s ", marks[kind]);
    g_autoptr(StyledText) rows = styled_new();
    styled_add_paragraph(rows, mark, STYLE_PLAIN, text, mark->width, command_wrapping(stdout));
    styled_print(rows, stdout);
}

static void print_title(const char *title)
{
    g_autoptr(StyledText) rows = styled_new();
    line_add(styled_add_line(rows), STYLE_BOLD, title);
    styled_print(rows, stdout);
    fflush(stdout);
}

static GPtrArray *choose_labs(const Course *course, const Invocation *call, GError **error)
{
    g_autoptr(GPtrArray) labs = g_ptr_array_new();
    for (int i = 0; i < call->count; i++) {
        const Lab *lab = course_find_lab(course, call->arguments[i], error);
        if (!lab)
            return NULL;
        g_ptr_array_add(labs, (Lab *)lab);
    }
    if (call->count == 0 && !only_chapters) {
        g_ptr_array_extend(labs, course->labs, NULL, NULL);
        g_ptr_array_extend(labs, course->unlisted, NULL, NULL);
    }
    return g_steal_pointer(&labs);
}

static int conclude(const Tally *tally, guint labs)
{
    int problems = tally->counts[REMARK_PROBLEM] + tally->counts[REMARK_BROKEN];
    int warnings = tally->counts[REMARK_WARNING];
    g_autofree char *tried = g_strdup_printf(ngettext("%u lab", "%u labs", labs), labs);
    g_autofree char *faults =
        g_strdup_printf(ngettext("%d problem", "%d problems", problems), problems);
    g_autofree char *doubts =
        g_strdup_printf(ngettext("%d warning", "%d warnings", warnings), warnings);
    printf(tally->counts[REMARK_UNABLE] ? "\n%s: %s, %s, and some could not be tried here.\n"
                                        : "\n%s: %s, %s.\n",
           tried, faults, doubts);
    if (tally->counts[REMARK_BROKEN])
        return ERROR_USAGE;
    return problems ? ERROR_LEARNER : tally->counts[REMARK_UNABLE] ? ERROR_UNAVAILABLE : 0;
}

static int run(const Invocation *call, GError **error)
{
    seeds = seeds != UNSET ? seeds : quick ? 1 : DEFAULT_SEEDS;
    if (seeds < 1 || seeds > MOST_SEEDS) {
        error_set(error, ERROR_USAGE, "--seeds is from 1 to %d, not %d.", MOST_SEEDS, seeds);
        return COMMAND_FAILED;
    }
    g_autofree char *folder = command_own_course(call);
    g_autoptr(Course) course = course_open(folder, error);
    g_autoptr(GPtrArray) labs = course ? choose_labs(course, call, error) : NULL;
    if (!labs)
        return COMMAND_FAILED;
    Tally tally = {0};
    VerifyOptions options = {.device = call->device,
                             .seeds = seeds,
                             .mutants = !quick,
                             .is_quick = quick,
                             .is_untimed = untimed,
                             .remark = print_remark,
                             .interrupted = waiting_interrupted,
                             .context = &tally};
    if (call->count == 0) {
        print_title("Chapters");
        for (guint i = 0; i < course->chapters->len; i++)
            links_check_chapter(course, course->chapters->pdata[i], &options);
        if (tally.counts[REMARK_PROBLEM] == 0)
            print_remark(&tally, REMARK_HOLDS, "links and questions are sound");
    }
    waiting_catch_signals();
    for (guint i = 0; i < labs->len && !waiting_interrupted(); i++) {
        const Lab *lab = labs->pdata[i];
        print_title(lab->id);
        links_check_lab(course, lab, &options);
        verify_lab(lab, &options);
    }
    waiting_resend_signal();
    return conclude(&tally, labs->len);
}

const Command lab_verify_command = {
    .name = "lab verify",
    .arguments = "[LAB...]",
    .summary = "Prove that labs tell right answers from wrong ones",
    .details = "The solution must pass with many seeds. The starter, each wrong answer, zeros and\n"
               "doing nothing must fail. Mutants of the solution that survive are listed, and\n"
               "links and hints are checked. With no LAB, it does the whole course.",
    .max_arguments = ANY_NUMBER,
    .options =
        (const GOptionEntry[]){
            {"seeds", 0, 0, G_OPTION_ARG_INT, &seeds,
             "Try the solution with N seeds; by default 20", "N"},
            {"quick", 0, 0, G_OPTION_ARG_NONE, &quick, "One seed and no mutants", NULL},
            {"untimed", 0, 0, G_OPTION_ARG_NONE, &untimed, "Leave out the modelled speed checks",
             NULL},
            {"chapters", 0, 0, G_OPTION_ARG_NONE, &only_chapters, "Check only the chapters", NULL},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
