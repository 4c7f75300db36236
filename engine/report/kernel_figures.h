/* A run of a whole program, boiled down to what is worth comparing with another run. */
#pragma once

#include "engine/report/codec.h"
#include "engine/report/report.h"

/* All launches of one kernel. */
typedef struct {
    char name[64];
    FigureKind figure; /* of `seconds`; without counts on a real GPU */
    bool is_rough;
    /* A GPU times only the first launches, and the fastest of those stands for each. */
    double seconds;
    uint64_t launches, instructions, sectors, wavefronts, dram_bytes;
    /* Of the longest launch. */
    int registers, shared_bytes;
    double occupancy;
    char bottleneck[32];
} KernelFigures;

/* KernelFigures, the longest first. */
GArray *kernel_figures_of(const Report *report);
double kernel_figures_seconds(const GArray *kernels);

void kernel_figures_code(Codec codec, const char *key, GArray *kernels);
