/* Which GPUs' kernels may touch which other GPUs' memory. */
#pragma once

#include "engine/host/memory/memory.h"

void peers_set(Memory *memory, int gpu, int peer, bool allowed);

/* Ends the access that a GPU has to its peers. */
void peers_reset(Memory *memory, int gpu);

static inline bool peers_allowed(const Memory *memory, int gpu, int peer)
{
    return memory->peers[gpu] >> peer & 1;
}
