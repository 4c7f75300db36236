/* Carries the labels of engine/lineage through what the runtime does to memory. Host code itself
 * cannot be followed, so what it writes, or hands over from memory of its own, gets a NODE_HOST.
 * Each function does nothing unless the request has a lineage. */
#pragma once

#include "engine/host/memory/region.h"

/* A lab's array has been put in an area. */
void labels_place(const MemoryArea *area, LineageArea *traced);

/* Looks for what host code has written, and takes what a kernel has written as known. */
void labels_before_kernel(Memory *memory);
void labels_after_kernel(Memory *memory);

/* These follow the copy or the fill itself. */
void labels_copy(Memory *memory, Origin origin, const Region *to, const Region *from);
void labels_fill(Memory *memory, Origin origin, const Region *region);

/* For a library's routine, which works out labels of its own. */
Lineage *labels_lineage(const Memory *memory);
/* NULL for memory that has no labels, or once the lineage is full. */
LineageArea *labels_of(Memory *memory, const MemoryArea *area);
uint32_t labels_add_site(Memory *memory, Origin origin, const LineageArea *area);
void labels_store(Memory *memory, uint32_t site, LineageArea *area, uint64_t offset, uint64_t bytes,
                  Label value);

/* When the lab's function has returned. */
void labels_finish(Memory *memory);
