/* What becomes of the results that kernels leave in device memory. */
#pragma once

#include "engine/host/memory/region.h"

/* A launch has touched the area. */
void output_note_launch(MemoryArea *area, Origin origin, const Launch *launch, bool wrote);
/* A copy or a library has read it. */
void output_note_read(MemoryArea *area);
/* A copy from the host has written it. */
void output_note_upload(MemoryArea *area, Origin origin);

/* At the end of its life: warns if such a copy replaced results, and nothing used either. */
void output_check_used(Memory *memory, MemoryArea *area);

/* Reports a read of device memory that was never written. */
void output_check_written(Memory *memory, const Region *region, Severity severity);
