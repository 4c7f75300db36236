/* Finds races and unset values in global memory.
 *
 * Memory that is only read cannot race, so it is not tracked. A write to a buffer that has been
 * read untracked, or a write narrower than its shadow's cells, starts the launch again with the
 * right tracking. A launch that cannot start again tracks that buffer afresh from there on. */
#pragma once

#include "engine/sim/check/state.h"

/* What the checks keep about an allocation during one launch. */
typedef struct TrackedBuffer TrackedBuffer;

void buffer_hear_access(void *context, const AccessEvent *event);

/* Forgets its accesses, ready for another attempt. */
void tracked_buffer_restart(TrackedBuffer *buffer, const LaunchChecks *launch);
void tracked_buffer_free(TrackedBuffer *buffer);
