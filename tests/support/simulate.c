#include "tests/support/simulate.h"

#include "engine/compile/compile.h"
#include "tests/support/test.h"

static char *summarise(const Findings *findings)
{
    GString *text = g_string_new(NULL);
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        g_string_append_printf(text, "%s %s %d: %s\n",
                               finding->severity == SEVERITY_ERROR ? "error" : "warning",
                               finding_kind_name(finding->kind), finding->line, finding->message);
    }
    return g_string_free(text, FALSE);
}

Simulated *simulate_program(const Simulation *simulation, const Program *program)
{
    size_t words = simulation->words ? simulation->words : SIMULATED_WORDS,
           bytes = words * sizeof(int32_t);
    Simulated *outcome = g_new(Simulated, 1);
    *outcome = (Simulated){.findings = findings_new(),
                           .profile = profile_new(),
                           .output = g_string_new(NULL),
                           .assertions = g_string_new(NULL),
                           .data = g_malloc(bytes),
                           .fresh = g_malloc(bytes)};
    for (size_t i = 0; i < words; i++)
        outcome->data[i] = (int32_t)i;

    Device *device = sim_open(&simulation->options);
    DevicePtr buffers[2];
    for (int i = 0; i < 2; i++)
        assert_int_equal(
            device->allocate(device, &(AllocationRequest){.bytes = bytes}, &buffers[i]), DEVICE_OK);
    device->write(device, buffers[0], simulation->input ? simulation->input : outcome->data, bytes);
    g_autoptr(GError) error = NULL;
    Launch launch = {
        .module = device->load(device, program, &error),
        .kernel = program_find_kernel(program, simulation->kernel ? simulation->kernel : "k", NULL),
        .grid = {MAX(simulation->blocks, 1), 1, 1},
        .block = {simulation->threads ? simulation->threads : WARP_SIZE, 1, 1},
        .dynamic_shared_bytes = simulation->shared_bytes,
        .parameters = buffers,
        .parameter_bytes = sizeof buffers,
        .cooperative = simulation->cooperative,
        .traced = simulation->traced};
    if (!launch.module || !launch.kernel)
        fail_msg("%s", error ? error->message : "no such kernel");
    LaunchResults results = {.findings = outcome->findings,
                             .profile = outcome->profile,
                             .output = outcome->output,
                             .assertions = outcome->assertions};
    outcome->status = simulation->run ? simulation->run(&launch, results, simulation->context)
                                      : device->launch(device, &launch, results);
    device->read(device, outcome->data, buffers[0], bytes);
    device->read(device, outcome->fresh, buffers[1], bytes);
    device->close(device);
    outcome->summary = summarise(outcome->findings);
    return outcome;
}

Simulated *simulate(const Simulation *simulation)
{
    g_autofree char *text =
        simulation->source
            ? g_strdup(simulation->source)
            : g_strdup_printf("__global__ void k(int *data, int *fresh) { int t = threadIdx.x, "
                              "i = blockIdx.x * blockDim.x + t; %s\n}",
                              simulation->body);
    CompileRequest request = {
        .text = text, .name = "k.cu", .model = simulation->options.model, .trusted = true};
    g_autoptr(GError) error = NULL;
    g_autoptr(Program) program = compile_kernels(&request, NULL, &error);
    if (!program)
        fail_msg("%s", error->message);
    return simulate_program(simulation, program);
}

void simulated_free(Simulated *outcome)
{
    g_ptr_array_unref(outcome->findings);
    profile_free(outcome->profile);
    g_string_free(outcome->output, TRUE);
    g_string_free(outcome->assertions, TRUE);
    g_free(outcome->data);
    g_free(outcome->fresh);
    g_free(outcome->summary);
    g_free(outcome);
}
