#pragma once

#include "engine/host/memory/memory.h"

/* "d_out (4000 bytes of device memory, allocated at line 12)". The caller frees it. */
char *area_describe(const Memory *memory, const MemoryArea *area);
