/* warpbook run: standard output is the program's alone, and all our words go to standard error. */
#include "engine/host/run.h"
#include "engine/base/error.h"
#include "engine/report/json.h"
#include "engine/report/summary.h"
#include "engine/report/text.h"
#include "engine/sim/sim.h"
#include "ui/commands/command.h"
#include "ui/commands/output_file.h"
#include "ui/commands/showing.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static char **include_dirs, **defines, **nvcc_options;
static char *report_path, *interconnect;
static double scale = 1, seconds;
static double memory_gb = (double)SIM_DEFAULT_MEMORY_LIMIT / (1 << 30);
static double instructions = SIM_DEFAULT_INSTRUCTION_LIMIT;
static double block_instructions;
static double output_mb = (double)SIM_DEFAULT_OUTPUT_LIMIT / (1 << 20);
static int threads;
static Showing showing;

static const GOptionEntry options[] = {
    {"include", 'I', 0, G_OPTION_ARG_FILENAME_ARRAY, &include_dirs, "Look for headers in DIR",
     "DIR"},
    {"define", 'D', 0, G_OPTION_ARG_FILENAME_ARRAY, &defines, "Define a macro", "NAME[=VALUE]"},
    {"nvcc", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, &nvcc_options,
     "Pass an option to nvcc, such as --nvcc=--use_fast_math", "OPTION"},
    {"report", 0, 0, G_OPTION_ARG_FILENAME, &report_path,
     "Write findings, counters and the timeline as JSON", "FILE"},
    SHOWING_OPTIONS(showing),
    {"interconnect", 0, 0, G_OPTION_ARG_STRING, &interconnect,
     "Wire simulated GPUs by pcie, mesh or nvswitch", "KIND"},
    {"scale", 0, 0, G_OPTION_ARG_DOUBLE, &scale, "Model times for a problem N times as large", "N"},
    {"instruction-limit", 0, 0, G_OPTION_ARG_DOUBLE, &instructions,
     "Stop a launch after N warp instructions (2e10)", "N"},
    {"block-instruction-limit", 0, 0, G_OPTION_ARG_DOUBLE, &block_instructions,
     "Call a block endless after N of them (3e8 without progress)", "N"},
    {"memory-limit", 0, 0, G_OPTION_ARG_DOUBLE, &memory_gb,
     "Allow this much device memory, and as much pinned (16)", "GB"},
    {"output-limit", 0, 0, G_OPTION_ARG_DOUBLE, &output_mb, "Let one launch print this much (1)",
     "MB"},
    {"time-limit", 0, 0, G_OPTION_ARG_DOUBLE, &seconds, "Stop the program after this long (never)",
     "SECONDS"},
    {"threads", 0, 0, G_OPTION_ARG_INT, &threads, "Simulate on N threads (one for each core)", "N"},
    G_OPTION_ENTRY_NULL,
};

static volatile sig_atomic_t interrupted;

static void on_interrupt(int signal)
{
    interrupted = signal;
}

/* On a terminal the words stand after the cursor, and are gone before the program goes on, so its
 * own output is never disturbed. A log gets a line now and then. */
static void show_progress(const RunProgress *progress)
{
    enum { TERMINAL_DELAY = 1, LOG_INTERVAL = 10 }; /* seconds */
    static int64_t next;
    static bool drawn;
    bool terminal = isatty(STDERR_FILENO) && g_strcmp0(g_getenv("TERM"), "dumb") != 0;
    int64_t now = g_get_monotonic_time();
    if (drawn)
        fputs("\033[K", stderr);
    drawn = false;
    if (progress && next == 0)
        next = now + (int64_t)G_USEC_PER_SEC * (terminal ? TERMINAL_DELAY : LOG_INTERVAL);
    if (!progress || now < next)
        return;
    drawn = terminal;
    next = terminal ? now : now + (int64_t)G_USEC_PER_SEC * LOG_INTERVAL;
    fputs(terminal ? "\0337\033[?7l" : "", stderr); /* save the cursor, and do not wrap */
    command_print(stderr, "Simulating launch %" PRIu64 ", %.24s: %" PRIu64 " of %" PRIu64 " blocks",
                  progress->launch, progress->kernel, progress->blocks_done, progress->blocks);
    fputs(terminal ? "\033[?7h\0338" : "\n", stderr);
}

static bool check_numbers(GError **error)
{
    const struct {
        const char *name;
        double value, least, most;
    } numbers[] = {
        {"scale", scale, 1, 1e9},
        {"instruction-limit", instructions, 1, 1e18},
        {"block-instruction-limit", block_instructions, 0, 1e18},
        {"memory-limit", memory_gb, 0.001, 2048},
        {"output-limit", output_mb, 0.001, 4096},
        {"time-limit", seconds, 0, 1e9},
        {"threads", threads, 0, 1024},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(numbers); i++)
        if (!(numbers[i].value >= numbers[i].least && numbers[i].value <= numbers[i].most))
            return error_set(error, ERROR_USAGE, "--%s must be from %g to %g.", numbers[i].name,
                             numbers[i].least, numbers[i].most);
    return true;
}

static bool write_report(const Report *report, GError **error)
{
    g_autofree char *json = report_path ? report_to_json(report, JSON_PUBLIC) : NULL;
    return !json || output_file_write(report_path, json, error);
}

static void add_pictures(StyledText *out, const Report *report, int width)
{
    Scene scene = scene_of(report);
    scene.width = width;
    if (showing.pictures) {
        showing_add_pictures(&showing, &scene, out);
    } else if (scene_explain(&scene, NULL)) {
        styled_add_line(out);
        scene_draw(&scene, out);
    }
}

static void explain(const Report *report)
{
    Wrapping wrapping = command_wrapping(stderr);
    g_autoptr(ReportText) text = report_lay_out_findings(report, wrapping);
    if (!interrupted) {
        report_add_summary(text->rows, report, wrapping);
        add_pictures(text->rows, report, wrapping.width);
    }
    styled_print(text->rows, stderr);
    for (guint i = 0; i < report->notes->len; i++)
        command_print(stderr, "%s\n", (char *)report->notes->pdata[i]);
    bool findings_say_why =
        report->status == STATUS_FAILED && findings_have_error(report->findings);
    if (report->message && !findings_say_why)
        command_print(stderr, "warpbook: %s\n", report->message);
}

static int run(const Invocation *call, GError **error)
{
    RunRequest request = {
        .path = call->arguments[0],
        .include_dirs = (const char *const *)include_dirs,
        .defines = (const char *const *)defines,
        .nvcc_options = (const char *const *)nvcc_options,
        .arguments = (const char *const *)call->passed_on,
        .scale = scale,
        .seconds = seconds,
        .interrupted = &interrupted,
        .on_progress = show_progress,
    };
    if (!device_choice_parse(call->device, &request.device, error) ||
        !interconnect_parse(interconnect, &request.interconnect, error) || !check_numbers(error) ||
        !output_file_check("--report", report_path, request.path, error) ||
        !showing_check(&showing, request.path, error))
        return COMMAND_FAILED;
    request.simulator = (DeviceOptions){.threads = threads,
                                        .instruction_limit = (uint64_t)instructions,
                                        .block_instruction_limit = (uint64_t)block_instructions,
                                        .memory_limit = (uint64_t)(memory_gb * (1 << 30)),
                                        .output_limit = (size_t)(output_mb * (1 << 20))};
    /* A second Ctrl-C does not wait for us. */
    sigaction(
        SIGINT,
        &(struct sigaction){.sa_handler = on_interrupt, .sa_flags = SA_RESETHAND | SA_RESTART},
        NULL);
    g_autoptr(Report) report = run_program(&request);
    explain(report);
    bool written = write_report(report, error) && showing_write_trace(&showing, report, error);
    return written ? report->exit_status : COMMAND_FAILED;
}

const Command run_command = {
    .name = "run",
    .arguments = "FILE.cu [-- ARGS]",
    .summary = "Run a whole CUDA program, find its mistakes and profile it",
    .details = "Standard input and output are the program's own. Unless it has an error finding,\n"
               "so is the exit status. The limits apply to the simulator.",
    .min_arguments = 1,
    .max_arguments = 1,
    .options = options,
    .run = run,
};
