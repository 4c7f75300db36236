/* warpbook debug: steps through the kernels of a lab or a program, at a prompt or from a script. */
#include "engine/author/answer.h"
#include "engine/base/error.h"
#include "engine/base/text.h"
#include "engine/debuggee/debuggee.h"
#include "ui/commands/batch.h"
#include "ui/commands/learner.h"
#include "ui/debugger/console.h"

#include <signal.h>
#include <unistd.h>

static char **include_dirs, **defines, **nvcc_options;
static char *seed_text, *case_words, *input_path;
static gboolean is_batch, whole_numbers;
static GPtrArray *script; /* the lines of -ex and -x, in their order */

static gboolean add_to_script(const char *option, const char *value, G_GNUC_UNUSED void *data,
                              GError **error)
{
    g_autofree char *text = g_str_equal(option, "--ex") ? g_strdup(value) : text_read(value, error);
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", -1) : NULL;
    script = script ?: g_ptr_array_new_with_free_func(g_free);
    for (char **line = lines; line && *line; line++)
        if (*g_strstrip(*line))
            g_ptr_array_add(script, g_strdup(*line));
    return text != NULL;
}

static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal)
{
    interrupted = signal;
}

static bool is_uninterrupted(G_GNUC_UNUSED void *context)
{
    return !interrupted;
}

/* Ctrl-C ends only the command at a prompt. Any other signal ends the worker and its files too. */
static bool is_ending(void)
{
    return interrupted && (is_batch || interrupted != SIGINT);
}

static void catch_signals(void)
{
    static const int caught[] = {SIGINT, SIGTERM, SIGHUP, SIGPIPE};
    for (size_t i = 0; i < G_N_ELEMENTS(caught); i++)
        sigaction(caught[i], &(struct sigaction){.sa_handler = on_interrupt}, NULL);
}

static bool execute(Console *console, const char *line)
{
    g_autoptr(StyledText) out = styled_new();
    console->width = stream_width(stdout);
    bool worked = console_execute(console, line, out);
    styled_print(out, stdout);
    fflush(stdout);
    return worked;
}

static void prompt(Console *console)
{
    g_autofree char *line = NULL;
    size_t room = 0;
    while (!console->has_quit && !is_ending()) {
        interrupted = 0;
        fputs("(warpbook) ", stdout);
        fflush(stdout);
        bool has_line = getline(&line, &room, stdin) >= 0;
        if (!has_line || !isatty(STDIN_FILENO))
            putchar('\n');
        if (has_line)
            execute(console, line);
        else if (!interrupted)
            return;
        clearerr(stdin);
    }
}

static int converse(Debugger *debugger)
{
    g_auto(Console) console = console_new(debugger, stream_width(stdout));
    g_autoptr(StyledText) greeting = styled_new();
    if (!is_batch) {
        console_add_place(&console, greeting);
        line_add(styled_add_line(greeting), STYLE_MUTED,
                 "Stopped at the first line. \"help\" lists the commands.");
    }
    styled_print(greeting, stdout);
    bool all_worked = true;
    for (guint i = 0; script && i < script->len && !console.has_quit && !interrupted; i++)
        all_worked &= execute(&console, script->pdata[i]);
    if (!is_batch)
        prompt(&console);
    if (is_ending())
        return 128 + interrupted;
    return all_worked || !is_batch ? 0 : ERROR_USAGE;
}

static int debug(const DebugRequest *request, GError **error)
{
    g_auto(DebugSession) session = {0};
    g_autoptr(GString) said = g_string_new(NULL);
    catch_signals();
    if (debug_session_open(&session, request, (Patience){.holds = is_uninterrupted}, said, error))
        return converse(session.debugger);
    command_print(stdout, "%s", said->str);
    return COMMAND_FAILED;
}

static int debug_lab(const Invocation *call, DebugRequest request, GError **error)
{
    g_auto(Learner) learner = {0};
    bool is_named = call->count > 1;
    if (include_dirs || defines || nvcc_options || input_path || *call->passed_on) {
        error_set(error, ERROR_USAGE,
                  "-I, -D, --nvcc, --input and arguments are for a FILE.cu, not for a lab.");
        return COMMAND_FAILED;
    }
    if (!(is_named ? learner_open_lab : learner_open)(&learner, call, error) ||
        (seed_text && !parse_seed(seed_text, &request.seed, error)))
        return COMMAND_FAILED;
    g_autofree char *path = is_named ? answer_source_path(call->arguments[1])
                                     : workspace_begin_lab(learner.workspace, learner.lab, error);
    bool is_edits = is_named && answer_is_edits(call->arguments[1]);
    g_autofree char *expanded = is_edits ? answer_read(call->arguments[1], error) : NULL;
    if (!path || (is_edits && !expanded))
        return COMMAND_FAILED;
    request.lab = learner.lab;
    request.file = path;
    request.source = expanded;
    return debug(&request, error);
}

static int run(const Invocation *call, GError **error)
{
    DebugRequest request = {.file = call->arguments[0],
                            .device = call->device,
                            .only_case = case_words,
                            .seed = 1,
                            .whole_numbers = whole_numbers,
                            .include_dirs = (const char *const *)include_dirs,
                            .defines = (const char *const *)defines,
                            .nvcc_options = (const char *const *)nvcc_options,
                            .arguments = (const char *const *)call->passed_on,
                            .input = input_path};
    if (call->count > 1 || !strpbrk(request.file, "./"))
        return debug_lab(call, request, error);
    if (!seed_text && !case_words && !whole_numbers)
        return debug(&request, error);
    error_set(error, ERROR_USAGE,
              "--case, --seed and --whole-numbers are for a lab: warpbook debug LAB FILE");
    return COMMAND_FAILED;
}

const Command debug_command = {
    .name = "debug",
    .arguments = "LAB [FILE] | FILE.cu",
    .summary = "Step through kernels, forwards and backwards",
    .details = "It takes gdb's commands; \"help\" lists them. A program's arguments follow \"--\".",
    .min_arguments = 1,
    .max_arguments = 2,
    .options =
        (const GOptionEntry[]){
            {"ex", 0, 0, G_OPTION_ARG_CALLBACK, add_to_script, "Run a command first; also -ex",
             "COMMAND"},
            {"command", 'x', G_OPTION_FLAG_FILENAME, G_OPTION_ARG_CALLBACK, add_to_script,
             "Run the commands in FILE first", "FILE"},
            {"batch", 0, 0, G_OPTION_ARG_NONE, &is_batch, "Leave after those, with no prompt",
             NULL},
            {"case", 0, 0, G_OPTION_ARG_STRING, &case_words,
             "Only this case of the lab, such as 2 or n=7", "CASE"},
            {"seed", 0, 0, G_OPTION_ARG_STRING, &seed_text, "Use the inputs of seed N (1)", "N"},
            {"whole-numbers", 0, 0, G_OPTION_ARG_NONE, &whole_numbers,
             "Use small whole numbers as inputs", NULL},
            {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &include_dirs,
             "Look for a program's headers in DIR", "DIR"},
            {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines, "Define a macro",
             "NAME[=VALUE]"},
            {"nvcc", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &nvcc_options, "Pass an option to nvcc",
             "OPTION"},
            {"input", 0, 0, G_OPTION_ARG_FILENAME, &input_path,
             "Give a program this as its standard input", "FILE"},
            G_OPTION_ENTRY_NULL,
        },
    .run = run,
};
