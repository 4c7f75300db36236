/* Compiles, then links with the stand-in runtime. Every CUDA function that the object needs also
 * gets a weak stub that refuses it by name, so a program links whatever it mentions, and runs until
 * it really calls something that the stand-in lacks. */
#include "engine/host/build/build.h"

#include "engine/base/error.h"
#include "engine/base/scratch.h"
#include "engine/compile/toolkit.h"
#include "engine/confine/confine.h"
#include "engine/host/protocol/calls.h"

#include <string.h>

/* From archive.c. */
extern const char stand_in_runtime_archive[], stand_in_runtime_archive_end[];
extern const char watcher_archive[], watcher_archive_end[];

/* From the C++ library. */
// NOLINTNEXTLINE(bugprone-reserved-identifier)
char *__cxa_demangle(const char *symbol, char *buffer, size_t *length, int *status);

char *host_run_binutil(const char *tool, const char *const *arguments, const char *file,
                       GError **error)
{
    g_autofree char *path = g_find_program_in_path(tool);
    if (!path) {
        error_set(error, ERROR_UNAVAILABLE, "%s is missing: install the package binutils", tool);
        return NULL;
    }
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_strv_builder_add(builder, path);
    g_strv_builder_addv(builder, (const char **)arguments);
    g_auto(GStrv) argv = g_strv_builder_end(builder);
    g_autoptr(Scratch) scratch = scratch_new(error);
    ConfineRequest request = {
        .argv = (const char *const *)argv,
        .scratch = scratch,
        .readable = (const char *[]){file, NULL},
        .limits = {.cpu_seconds = 20, .memory_bytes = 1 << 30, .output_bytes = 64 << 20},
    };
    g_auto(ConfineResult) result = {0};
    if (!scratch || !confine_run(&request, &result, error))
        return NULL;
    if (result.end == CONFINE_EXITED && result.status == 0)
        return g_steal_pointer(&result.out);
    error_set(error, ERROR_UNAVAILABLE, "%s %s: %.500s", tool, result.reason, result.err);
    return NULL;
}

/* The first group of each match in nm's listing, whose rows are "NAME TYPE ...". */
static GStrv symbols_matching(const char *listing, const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GStrvBuilder) names = g_strv_builder_new();
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, listing, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_strv_builder_add(names, name);
    }
    return g_strv_builder_end(names);
}

/* With a default stream for each thread, calls end in _ptsz or _ptds. The linker points those at
 * the plain functions, so the stubs have the plain names too. */
static char *refusing_stubs(const char *listing)
{
    g_auto(GStrv) names =
        symbols_matching(listing, "^((?:_*cuda[A-Z]|cu[A-Z]|cu(?:blas|rand|fft|sparse|solver|dnn)|"
                                  "nccl|nvrtc|nvml)\\w*?)(?:_ptsz|_ptds)? U");
    GString *code = g_string_new("int warpbook_unsupported(const char *name);\n");
    for (char **name = names; *name; name++)
        if (!g_strv_contains((const char *const *)name + 1, *name))
            g_string_append_printf(
                code,
                "__attribute__((weak)) int %s(void) { return warpbook_unsupported(\"%s\"); }\n",
                *name, *name);
    return g_string_free(code, FALSE);
}

static GStrv link_options(HostProgram *result, const char *listing, const char *entry,
                          const char *threads_option)
{
    g_autoptr(GPtrArray) options = g_ptr_array_new();
    g_ptr_array_add(options, g_strdup(threads_option));
#define AS_OPTION(result, name) ",--wrap=" #name
    g_ptr_array_add(options, g_strdup("-Wl,--wrap=omp_get_wtime" HOST_CLOCKS(AS_OPTION)));
#undef AS_OPTION
    if (entry)
        g_ptr_array_add(options,
                        g_strconcat("-Wl,--wrap=main,--defsym=warpbook_entry=", entry, NULL));
    g_auto(GStrv) names = symbols_matching(listing, "^(_*cuda[A-Z]\\w*_pt(?:sz|ds)) U");
    for (char **name = names; *name; name++)
        g_ptr_array_add(options, g_strdup_printf("-Wl,--defsym=%s=%.*s", *name,
                                                 (int)(strlen(*name) - strlen("_ptsz")), *name));
    result->per_thread_streams = names[0] != NULL;
    g_ptr_array_add(options, NULL);
    return (GStrv)g_ptr_array_steal(options, NULL);
}

static bool is_kernel(const Program *program, const char *symbol)
{
    for (int i = 0; i < program->kernel_count; i++)
        if (g_str_equal(program->kernels[i].symbol, symbol))
            return true;
    return false;
}

/* The symbol of the host function called `name`, in C++ or C; NULL unless there is just one. */
static char *find_entry(const Program *program, const char *listing, const char *name)
{
    g_autofree char *pattern = g_strdup_printf("^(%s|_Z%zu%s\\w+) T", name, strlen(name), name);
    g_auto(GStrv) symbols = symbols_matching(listing, pattern);
    const char *found = NULL;
    for (char **symbol = symbols; *symbol; symbol++) {
        if (is_kernel(program, *symbol))
            continue;
        if (found)
            return NULL;
        found = *symbol;
    }
    return g_strdup(found);
}

static char *parameters_of(const char *symbol)
{
    g_autofree char *text =
        g_str_has_prefix(symbol, "_Z") ? __cxa_demangle(symbol, NULL, NULL, NULL) : NULL;
    return text ? g_strdup(strchr(text, '(')) : NULL;
}

static bool write_file(const char *path, const char *data, size_t bytes, GError **error)
{
    g_autoptr(GError) problem = NULL;
    return g_file_set_contents_full(path, data, (gssize)bytes, G_FILE_SET_CONTENTS_NONE, 0600,
                                    &problem) ||
           error_set(error, ERROR_UNAVAILABLE, "%s", problem->message);
}

static bool link_stand_in(const HostBuildRequest *request, HostProgram *result, const char *object,
                          const char *threads_option, Findings *findings, GError **error)
{
    g_autofree char *listing = host_run_binutil(
        "nm", (const char *[]){"--portability", "--extern-only", object, NULL}, object, error);
    if (!listing)
        return false;
    g_autofree char *entry =
        request->entry ? find_entry(result->program, listing, request->entry) : NULL;
    if (request->entry && !entry)
        return true;
    result->stream_flags = strstr(listing, "cudaStreamCreateWith") != NULL;
    result->has_entry = entry != NULL;
    result->entry_parameters = entry ? parameters_of(entry) : NULL;
    g_auto(GStrv) options = link_options(result, listing, entry, threads_option);

    g_autofree char *archive = g_build_filename(request->folder, "runtime.a", NULL);
    g_autofree char *stubs = g_build_filename(request->folder, "stubs.c", NULL);
    g_autofree char *code = refusing_stubs(listing);
    LinkRequest link = {.executable = result->executable,
                        .inputs = (const char *[]){object, archive, stubs, NULL},
                        .options = (const char *const *)options};
    return write_file(archive, stand_in_runtime_archive,
                      stand_in_runtime_archive_end - stand_in_runtime_archive, error) &&
           write_file(stubs, code, strlen(code), error) && link_program(&link, findings, error);
}

static bool link_real(const HostBuildRequest *request, const HostProgram *result,
                      const char *object, const char *threads_option, Findings *findings,
                      GError **error)
{
    static const char wraps[] = "-Wl,--wrap=cudaLaunchKernel,--wrap=cudaLaunchCooperativeKernel,"
                                "--wrap=cudaLaunchKernelExC,--wrap=__cudaLaunchKernel,"
                                "--wrap=__cudaGetKernel,--wrap=__cudaRegisterFunction,"
                                "--wrap=cudaDeviceReset";
    g_autofree char *archive = g_build_filename(request->folder, "watcher.a", NULL);
    LinkRequest link = {.executable = result->executable,
                        .inputs = (const char *[]){object, archive, NULL},
                        .options = (const char *[]){threads_option, wraps, NULL},
                        .real_runtime = true};
    return write_file(archive, watcher_archive, watcher_archive_end - watcher_archive, error) &&
           link_program(&link, findings, error);
}

HostProgram *host_build(const HostBuildRequest *request, Findings *findings, GError **error)
{
    const Toolkit *toolkit = toolkit_find(error);
    if (!toolkit)
        return NULL;
    bool uses_openmp = strstr(request->source.text, "<omp.h>");
    const char *threads_option = uses_openmp ? "-fopenmp" : "-pthread";
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    /* Line tables are all that findings need. */
    g_strv_builder_add_many(builder, "-Xcompiler=-g1", uses_openmp ? "-Xcompiler=-fopenmp" : NULL,
                            NULL);
    if (request->options)
        g_strv_builder_addv(builder, (const char **)request->options);
    g_auto(GStrv) options = g_strv_builder_end(builder);

    g_autofree char *object = g_build_filename(request->folder, "program.o", NULL);
    g_autoptr(HostProgram) result = g_new0(HostProgram, 1);
    result->source = g_strdup(request->source.text);
    result->executable = g_build_filename(request->folder, "program", NULL);
    result->cuda_version = toolkit->version;
    result->program =
        compile_object(&request->source, (const char *const *)options, object, findings, error);
    if (!result->program)
        return NULL;
    bool linked = request->real_runtime
                      ? link_real(request, result, object, threads_option, findings, error)
                      : link_stand_in(request, result, object, threads_option, findings, error);
    return linked ? g_steal_pointer(&result) : NULL;
}

void host_program_free(HostProgram *program)
{
    if (!program)
        return;
    g_clear_pointer(&program->program, program_free);
    g_free(program->source);
    g_free(program->executable);
    g_free(program->entry_parameters);
    g_free(program);
}
