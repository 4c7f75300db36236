/* A frame is a header and then, but for a chunk, a GVariant of one of these types. */
#pragma once

#include <stdint.h>

typedef enum { FRAME_BUILD, FRAME_CHUNK, FRAME_LAUNCH } FrameKind;

/* A chunk's `bytes` of memory follow, and then a bit for each that says whether it was written. */
typedef struct {
    uint64_t kind, address, bytes;
} FrameHeader;

enum { CHUNK_BYTES = 1 << 16 };

/* File, PTX, the toolkit's headers, model, GPUs, and four limits. */
#define BUILD_TYPE "(^ay^ay^aysitttt)"
/* Symbol, name, line, registers, static shared bytes; each parameter's name, type, offset, size. */
#define KERNEL_TYPE "(^ay^ayiii@a(ayayii))"
#define PARAMETER_TYPE "(^ay^ayii)"
/* GPU, grid, block, cluster, dynamic shared bytes, cooperative, parameters. */
#define LAUNCH_TYPE "(i(uuu)(uuu)(uuu)ub@ay)"
/* Base, bytes, GPU, name, element bytes, a row's bytes and pitch, live. */
#define ALLOCATION_TYPE "(tti^ayittb)"
#define VARIABLE_TYPE "(^ayt)"
/* Next address, the heap's two, and which GPUs the launch's own can reach. */
#define MACHINE_TYPE "(tttt)"

/* Kind, severity, file, line, message, advice, and its thread's block, warp and lane. */
#define FINDING_TYPE "(uu^ayi^ay^ay(uuu)ii)"
#define FINDING_READ_TYPE "(uu^&ayi^&ay^&ay(uuu)ii)"

/* The members of a launch's tuple. */
enum {
    PART_KERNEL,
    PART_LAUNCH,
    PART_ALLOCATIONS,
    PART_VARIABLES,
    PART_MACHINE,
    PART_FINDINGS,
    PART_COUNT
};
