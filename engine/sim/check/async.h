/* Finds missing waits for copies and products, which go on while their thread does something else.
 *
 * The simulator does such work at once. Here the memory and registers that it used are marked with
 * the block's clock. A wait raises what its warp knows to be finished (see Knowledge), and
 * barriers pass that on. Touching marked memory without that knowledge is a missing wait,
 * whatever the schedule. */
#pragma once

#include "engine/sim/check/state.h"

void async_hear_work(void *context, const AsyncEvent *event);
void async_hear_span(void *context, const AsyncSpanEvent *event);
void async_hear_mbarrier(void *context, const MbarrierEvent *event);
void async_hear_sum(void *context, const SumEvent *event);
void async_hear_block_end(void *context, const BlockEvent *event);

/* Reports an access to shared memory that comes too early, in a block that has marks. Returns
 * whether it did. */
bool async_check_access(const AccessEvent *event);

/* Whether the warp has started work of this kind that it has not waited for. */
bool async_is_outstanding(const Warp *warp, AsyncKind kind);
