/* Makes an executable of a .cu file that has host code. */
#pragma once

#include "engine/compile/compile.h"

typedef struct {
    CompileRequest source;      /* with its `text` */
    const char *const *options; /* more arguments for nvcc; may be NULL */
    const char *folder;         /* an empty one, which must outlive the result */
    bool real_runtime;          /* link NVIDIA's runtime, not the stand-in */
    /* For a lab: the host function to call in place of main. Else NULL. */
    const char *entry;
} HostBuildRequest;

typedef struct {
    Program *program;
    char *source;
    char *executable;
    int cuda_version;        /* of the headers that it was compiled with: 13000 is 13.0 */
    bool per_thread_streams; /* compiled with --default-stream per-thread */
    bool stream_flags;       /* it can create streams that do not wait for the default one */
    char *entry_parameters;  /* such as "(float const*, int)"; NULL for an extern "C" function */
    bool has_entry;          /* without it there is no executable */
} HostProgram;

/* Fails as compile_object does. */
HostProgram *host_build(const HostBuildRequest *request, Findings *findings, GError **error);
void host_program_free(HostProgram *program);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(HostProgram, host_program_free)

/* Runs one of the binutils, confined, on a file that a learner's code went into, and gives what it
 * printed. `arguments` follow the tool's name. */
char *host_run_binutil(const char *tool, const char *const *arguments, const char *file,
                       GError **error);
