/* Runs a program that was linked to NVIDIA's runtime, and reports what the watcher in it saw. */
#pragma once

#include "engine/confine/confine.h"
#include "engine/report/report.h"

#include "engine/compile/program.h"
#include "engine/hardware/model.h"

#include <signal.h>

typedef struct {
    const Program *program;
    const GpuModel *model; /* for occupancy, and to explain a refused launch */
    ConfineRequest child;  /* all but its descriptors */
    const volatile sig_atomic_t *interrupted;
} NativeRequest;

/* Adds launches and findings to `report`. */
bool native_run(const NativeRequest *request, Report *report, ConfineResult *end, GError **error);
