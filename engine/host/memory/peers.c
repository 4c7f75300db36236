#include "engine/host/memory/peers.h"

void peers_set(Memory *memory, int gpu, int peer, bool allowed)
{
    if (peers_allowed(memory, gpu, peer) == allowed)
        return;
    memory->device->set_peer_access(memory->device, gpu, peer, allowed);
    memory->peers[gpu] ^= 1 << peer;
}

void peers_reset(Memory *memory, int gpu)
{
    for (int peer = 0; peer < memory->device->gpu_count; peer++)
        peers_set(memory, gpu, peer, false);
}
