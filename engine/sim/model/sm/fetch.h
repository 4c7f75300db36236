/* The SM's small caches of code and of constants. */
#pragma once

#include "engine/sim/model/follow/recording.h"
#include "engine/sim/model/sm/costs.h"

enum { CODE_LINE_INSTRUCTIONS = 8, CONSTANT_CACHE_LINES = 32, CONSTANT_PAGES = 256 };

typedef struct {
    uint64_t ready_at;
    uint64_t fetch; /* the number of its latest fetch; 0 before the first */
} CodeLine;

typedef struct {
    CodeLine *lines;
    uint64_t fetches;
} CodeCache;

typedef struct {
    uint64_t lines[CONSTANT_CACHE_LINES];
    double ready_at[CONSTANT_CACHE_LINES];
    bool warm_pages[CONSTANT_PAGES];
} ConstantCache;

/* The cycle from which the instruction is there. */
uint64_t code_arrival(CodeCache *cache, const Costs *costs, uint32_t pc, uint64_t now);
double constants_arrival(ConstantCache *cache, const Costs *costs, const Operation *operation,
                         double now);
