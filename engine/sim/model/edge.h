/* Often only the first blocks of a grid have work, or only the last. A sample then shows that there
 * is an edge but not where, and one busy block may stand for thousands. A few more blocks, chosen
 * by halving, find it. */
#pragma once

#include "engine/sim/model/waves.h"

#include <glib.h>
#include <stdbool.h>

enum { MOST_EDGE_PROBES = 32 };

typedef struct {
    uint32_t grid_blocks;
    uint32_t before, after; /* the nearest blocks that are known to lie on each side */
    bool is_busy_before;
    double threshold; /* between a busy block's load and an idle one's */
} Edge;

/* `records` (BlockRecord) are in the order of their blocks. False unless all up to some block are
 * far busier than all after it, or the other way round. */
bool edge_find(const GPtrArray *records, uint32_t grid_blocks, Edge *edge);

/* False when the number of busy blocks is known well enough. */
bool edge_next_probe(const Edge *edge, uint32_t *block);
/* Gives whether the block was a busy one. */
bool edge_narrow(Edge *edge, uint32_t block, double load);

/* The loads of blocks at even distances over the whole grid. The caller frees them. */
BlockLoad *edge_loads(const Edge *edge, const GPtrArray *records, uint64_t *count);
