/* One program, built and run with every combination of some macros' values. */
#pragma once

#include "engine/report/kernel_figures.h"
#include "engine/styled/styled.h"

enum { SWEEP_MOST_RUNS = 256 };

typedef struct {
    char *name;
    GStrv values;
} SweptMacro;

/* What is kept of one run. */
typedef struct {
    Status status;
    int exit_status;
    GArray *kernels; /* KernelFigures */
    double span;     /* of its kernels and copies; 0 when unknown */
    char *verdict;   /* such as "race, out-of-bounds"; empty if there is nothing to say */
    json_t *json;    /* its whole report; may be NULL */
} SweepRun;

typedef struct {
    GArray *macros; /* SweptMacro; the last changes fastest */
    guint run_count;
    GArray *runs; /* SweepRun, as far as they have been made */
    char *device;
} Sweep;

/* Each of `words` is NAME=VALUE,VALUE,... `defines` are those of -D, and may be NULL. `source` is
 * the program's text. Errors have the code ERROR_USAGE. */
Sweep *sweep_new(const char *const *words, const char *const *defines, const char *source,
                 GError **error);
void sweep_free(Sweep *sweep);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Sweep, sweep_free)

/* "NAME=VALUE" for each macro. */
GStrv sweep_defines(const Sweep *sweep, guint run);
/* Adds the next run. With `keeps_report`, sweep_to_json has all of it. */
void sweep_add_run(Sweep *sweep, const Report *report, bool keeps_report);

/* That of the first run that did not end with 0. */
int sweep_exit_status(const Sweep *sweep);
char *sweep_to_json(const Sweep *sweep);

/* sweep_table.c */
void sweep_add_table(const Sweep *sweep, StyledText *out, int width);

/* Which of the macro's values a run has. */
guint sweep_value_index(const Sweep *sweep, guint run, guint macro);
