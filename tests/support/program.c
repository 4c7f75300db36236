#include "tests/support/program.h"

#include "engine/base/text.h"
#include "engine/choice/choice.h"
#include "engine/sim/sim.h"
#include "tests/support/test.h"

TestProgram test_program_build(const char *path, const char *model)
{
    g_autofree char *file = g_build_filename(SOURCE_DIR, path, NULL);
    g_autofree char *text = text_read(file, NULL);
    g_autoptr(GError) error = NULL;
    TestProgram built = {.folder = scratch_new(NULL)};
    HostBuildRequest request = {
        .source = {.path = file, .text = text, .model = gpu_model_find(model), .trusted = true},
        .folder = built.folder};
    built.program = host_build(&request, NULL, &error);
    if (!built.program)
        g_error("%s: %s", path, error->message);
    return built;
}

void test_program_clear(TestProgram *built)
{
    host_program_free(built->program);
    scratch_remove(built->folder);
}

HostResult test_program_run(const TestProgram *built, TestRun run)
{
    DeviceChoice choice;
    assert_true(device_choice_parse(run.device ? run.device : "sim", &choice, NULL));
    Device *device = sim_open(&(SimOptions){.model = choice.model, .gpu_count = choice.gpu_count});
    g_autoptr(Scratch) scratch = scratch_new(NULL);
    HostRequest request = {
        .program = built->program,
        .device = device,
        .interconnect = run.interconnect,
        .scale = run.scale,
        .memory_limit = 1 << 30,
        .child = {.argv = (const char *[]){built->program->executable, run.argument, NULL},
                  .scratch = scratch,
                  .limits = {.seconds = 120}},
    };
    HostResult result;
    g_autoptr(GError) error = NULL;
    if (!host_run(&request, &result, &error))
        fail_msg("%s", error->message);
    device->close(device);
    return result;
}

char *test_list_findings(const Findings *findings)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%d %s %s: %s\n", finding->line,
                               finding->severity == SEVERITY_ERROR ? "error" : "warning",
                               finding_kind_name(finding->kind), finding->message);
    }
    return g_string_free(text, FALSE);
}
