/* Serves a program's calls, one at a time, and keeps the queue moving between them. */
#pragma once

#include "engine/host/api/host.h"

/* Returns when the channel is over. */
void host_serve(Host *host);
