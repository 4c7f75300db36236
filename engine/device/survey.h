/* The real GPUs of this machine, as seen without opening one. */
#pragma once

#include <stdint.h>

typedef struct {
    int driver_version; /* the newest CUDA that it runs: 13000 is 13.0 */
    int count;
    char name[64]; /* of the first GPU */
    int capability;
    uint64_t memory_bytes;
} GpuSurvey;
