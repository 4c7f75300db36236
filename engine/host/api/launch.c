/* Launches. A bad configuration is the call's own error. A fault in the kernel is kept until the
 * program waits for it, as on a GPU, and from then on every call repeats it. */
#include "engine/host/api/kernel.h"

#include <string.h>

enum { MAX_ATTRIBUTES = 32, MAX_HELD_OUTPUT = 1 << 20 };

int api_configure(Host *host, G_GNUC_UNUSED const uint64_t *arg)
{
    host->thread->launch_site = host->site;
    return cudaSuccess;
}

/* `list` is the program's array of pointers to the arguments. */
static bool fetch_parameters(Host *host, const KernelInfo *kernel, uint64_t list, uint8_t *packed)
{
    for (int first = 0; first < kernel->parameter_count; first += MAX_PIECES) {
        const KernelParameter *parameters = kernel->parameters + first;
        int count = MIN(MAX_PIECES, kernel->parameter_count - first);
        uint64_t addresses[MAX_PIECES];
        Piece pieces[MAX_PIECES];
        if (!talk_get(host, addresses, list + first * sizeof *addresses, count * sizeof *addresses))
            return false;
        for (int i = 0; i < count; i++)
            pieces[i] = (Piece){addresses[i], parameters[i].size};
        if (talk_order(host, ORDER_FETCH, 0, pieces, count)) {
            const uint8_t *window = host->arena;
            for (int i = 0; i < count; window += parameters[i++].size)
                memcpy(packed + parameters[i].offset, window, parameters[i].size);
            continue;
        }
        /* One of them may lie in managed memory that is protected. */
        for (int i = 0; i < count; i++)
            if (!talk_get(host, packed + parameters[i].offset, addresses[i], parameters[i].size))
                return false;
    }
    return true;
}

static int check_launch(Host *host, const Kernel *kernel, const Stream *stream, uint64_t shared)
{
    const char *name = kernel->info->name;
    if (stream->gpu != host->thread->gpu) {
        host_report(host, FINDING_WRONG_DEVICE, SEVERITY_ERROR,
                    "A stream belongs to the GPU that was current when it was created. Call "
                    "cudaSetDevice before the launch.",
                    "%s was launched in a stream of GPU %d while GPU %d was current.", name,
                    stream->gpu, host->thread->gpu);
        return cudaErrorInvalidResourceHandle;
    }
    if (shared > (uint64_t)kernel_shared_limit(host, kernel)) {
        host_report(host, FINDING_INVALID_LAUNCH, SEVERITY_ERROR,
                    "The kernel did not run. A block gets 48 KB in all, unless you ask for more "
                    "with cudaFuncSetAttribute and cudaFuncAttributeMaxDynamicSharedMemorySize.",
                    "%s was launched with %" PRIu64
                    " bytes of dynamic shared memory, but its limit is %d.",
                    name, shared, kernel_shared_limit(host, kernel));
        return cudaErrorInvalidValue;
    }
    return cudaSuccess;
}

/* A refused launch is the host code's mistake, so its finding moves to the line of the launch. */
static void adopt_findings(Host *host, Findings *findings, bool refused)
{
    for (guint i = 0; i < findings->len; i++) {
        Finding finding = *(Finding *)findings->pdata[i];
        if ((refused || finding.line == 0) && site_line(host, host->site) > 0) {
            finding.file = host->request->program->program->file;
            finding.line = site_line(host, host->site);
        }
        findings_add(host->result->findings, &finding);
        host->explained = true;
    }
}

/* A long run keeps the lines of only each kernel's first launches, to bound its memory. */
static void keep_profile(Host *host, Kernel *kernel, Profile *profile)
{
    enum { MAX_LINES = 40000, FIRST_LAUNCHES = 4 };
    host->lines_kept += profile->lines->len;
    if (kernel->launch_count++ >= FIRST_LAUNCHES && host->lines_kept > MAX_LINES) {
        g_array_unref(profile->lines);
        profile->lines = g_array_new(FALSE, TRUE, sizeof(LineProfile));
    }
    if (host->result->launch_count++ < HOST_MAX_LAUNCHES)
        g_ptr_array_add(host->result->launches, profile);
    else
        profile_free(profile);
}

static void announce(const Host *host, const Launch *launch)
{
    if (host->request->on_launch)
        host->request->on_launch(host->request->context, launch);
}

static int execute(Host *host, Kernel *kernel, Stream *stream, Launch *launch)
{
    launch->traced = kernel->launch_count == 0 && host->traced < host->request->traced_kernels;
    g_autoptr(Findings) findings = findings_new();
    g_autoptr(Profile) profile = profile_new();
    double seconds = 0;
    announce(host, launch);
    GByteArray *managed = managed_variables_lend(host, stream->gpu);
    DeviceStatus status = host->device->launch(host->device, launch,
                                               (LaunchResults){.findings = findings,
                                                               .profile = profile,
                                                               .output = host->printed,
                                                               .assertions = host->complaints,
                                                               .measured_seconds = &seconds});
    managed_variables_collect(host, stream->gpu, managed);
    announce(host, NULL);
    adopt_findings(host, findings, device_status_is_refusal(status));
    if (device_status_is_refusal(status)) {
        bool old_code =
            status == DEVICE_INVALID_VALUE && host->request->program->cuda_version < 13000;
        return old_code ? cudaErrorInvalidConfiguration : (int)status;
    }
    host->traced += launch->traced;

    order_begin(host, stream, kernel->info->name);
    host->instructions += profile->counters.warp_instructions;
    kernel_account(host, stream, profile, seconds);
    keep_profile(host, kernel, g_steal_pointer(&profile));
    if (status != DEVICE_OK)
        order_fault(host, stream, status);
    /* On a GPU the program would wait for ever, or have gone on: nothing after this is true. */
    if (status == DEVICE_TIMEOUT || findings_have_kind(findings, FINDING_UNSUPPORTED))
        talk_stop(host);
    if (host->printed->len > MAX_HELD_OUTPUT)
        talk_flush_output(host);
    return cudaSuccess;
}

typedef struct {
    uint64_t stub, arguments, shared_bytes, stream;
} LaunchCall;

static int launch_kernel(Host *host, Launch launch, LaunchCall call)
{
    Kernel *kernel = kernel_find(host, call.stub);
    Stream *stream = kernel ? stream_find(host, call.stream) : NULL;
    if (!stream)
        return cudaErrorInvalidResourceHandle;
    int error = check_launch(host, kernel, stream, call.shared_bytes);
    if (error)
        return error;
    if (host->fault || host->request->idle != IDLE_NOTHING) {
        order_begin(host, stream, kernel->info->name);
        return cudaSuccess;
    }
    launch.parameter_bytes = kernel_parameter_bytes(kernel->info);
    g_autofree uint8_t *parameters = g_malloc0(launch.parameter_bytes + 1);
    if (!fetch_parameters(host, kernel->info, call.arguments, parameters))
        return cudaErrorInvalidValue;
    launch.module = host->module;
    launch.kernel = kernel->info;
    launch.gpu = stream->gpu;
    launch.dynamic_shared_bytes = (uint32_t)call.shared_bytes;
    launch.parameters = parameters;
    return execute(host, kernel, stream, &launch);
}

int api_launch(Host *host, const uint64_t *arg)
{
    if (host->thread->launch_site)
        host->site = g_steal_pointer(&host->thread->launch_site);
    Launch launch = {.grid = {arg[1], arg[2], arg[3]},
                     .block = {arg[4], arg[5], arg[6]},
                     .cooperative = host->call == CALL_cudaLaunchCooperativeKernel};
    return launch_kernel(host, launch, (LaunchCall){arg[0], arg[7], arg[8], arg[9]});
}

int api_launch_configured(Host *host, const uint64_t *arg)
{
    enum { COOPERATIVE = 2, CLUSTER_SHAPE = 4 };
    struct {
        Dim3 grid, block;
        uint64_t shared_bytes, stream, attributes;
        unsigned attribute_count;
    } config;
    struct {
        int id, padding;
        Dim3 value;
        char rest[52];
    } attributes[MAX_ATTRIBUTES];
    if (!talk_get(host, &config, arg[0], sizeof config) ||
        config.attribute_count > MAX_ATTRIBUTES ||
        !talk_get(host, attributes, config.attributes, config.attribute_count * sizeof *attributes))
        return cudaErrorInvalidValue;
    Launch launch = {.grid = config.grid, .block = config.block};
    /* The other attributes are hints, or allow overlaps that need not happen. */
    for (unsigned i = 0; i < config.attribute_count; i++) {
        if (attributes[i].id == COOPERATIVE)
            launch.cooperative = attributes[i].value.x != 0;
        else if (attributes[i].id == CLUSTER_SHAPE)
            launch.cluster = attributes[i].value;
    }
    return launch_kernel(host, launch,
                         (LaunchCall){arg[1], arg[2], config.shared_bytes, config.stream});
}
