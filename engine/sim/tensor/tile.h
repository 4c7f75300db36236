/* A factor of a wgmma that lies in shared memory, as its 64-bit descriptor lays it out.
 *
 * Its lines are the rows of A or the columns of B, and each is 32 bytes deep. Memory holds it in
 * chunks of 16 bytes: neighbouring depths of one line or, if the tile is turned, one depth of
 * neighbouring lines. */
#pragma once

#include "engine/sim/tensor/product.h"

enum { TILE_DEPTH_BYTES = 32 };

typedef struct {
    uint64_t descriptor;
    bool turned;
    uint32_t lines, element_bytes;
} Tile;

/* The element of each line and depth goes to entries[line * line_step + depth * depth_step]. */
typedef struct {
    Entry *entries;
    uint32_t line_step, depth_step;
} TileDestination;

/* Reads it for the wgmma `in`, which has been announced as started. */
void tile_read(Warp *warp, const Instruction *in, const Tile *tile, TileDestination to);

uint32_t tile_element_address(const Tile *tile, uint32_t line, uint32_t depth);
