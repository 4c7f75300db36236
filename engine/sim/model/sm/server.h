/* Something that serves one request at a time, in the order of asking. */
#pragma once

#include <glib.h>
#include <stdint.h>

typedef struct {
    double free_at, busy; /* cycles */
} Server;

/* Gives the cycle at which the request's turn comes. */
static inline double server_take(Server *server, double now, double cycles)
{
    double start = MAX(now, server->free_at);
    server->free_at = start + cycles;
    server->busy += cycles;
    return start;
}

/* From 0 up to 1, and the same on every machine. */
static inline double chance_of(uint64_t seed)
{
    seed *= UINT64_C(0x9e3779b97f4a7c15);
    seed = (seed ^ seed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return (double)(uint32_t)(seed >> 32) / 4294967296.0;
}
