/* Runs a warp. Its lanes diverge into paths that make progress independently, as since Volta.
 * The path furthest behind runs first, so paths meet again as early as they can. */
#pragma once

#include "engine/sim/machine/state.h"

/* Runs until every lane has exited, waits or has yielded, or until a listener pauses the warp. A
 * paused warp goes on where it stood. */
void warp_run(Warp *warp);

/* For a listener that is hearing an InstructionEvent, in a serial launch: plan_advance returns
 * before the instruction runs. `warp->next` is then that instruction and `warp->active` its path.
 */
void warp_pause(Warp *warp);

void warp_add_path(Warp *warp, Path path);
Path warp_take_path(Warp *warp, uint32_t index);

/* Moves the running lanes in `mask` to a path that waits at `in`. */
void warp_park(Warp *warp, const Instruction *in, uint32_t mask, PathState state, uint32_t barrier);

/* Makes every path in `state` ready again. Returns whether there was one. */
bool warp_wake(Warp *warp, PathState state);

/* Ends a basic block: the running lanes in `mask` go on at `pc`. Call it for each destination. */
void warp_continue_at(Warp *warp, uint32_t pc, uint32_t mask);

/* Counts the basic block that `in` ends. False when the launch has stopped. */
bool warp_finish_basic_block(Warp *warp, const Instruction *in);

void warp_exit(Warp *warp, uint32_t mask);

/* Notes that the warp read something that another thread may change, identified by `what`. */
void warp_note_poll(Warp *warp, const Instruction *in, uint64_t what, bool global);

/* At the end of a loop's body: whether the running lanes seem to wait for another thread. */
bool warp_should_yield(Warp *warp);

/* Counts a failed attempt to get past a wait. Returns how many there have been since anything
 * happened that could end it. */
uint32_t warp_count_retry(Warp *warp);
enum { HOPELESS_RETRIES = 4000 };
/* The lanes in `mask` try `in` again when all others have had their turn. */
void warp_retry(Warp *warp, const Instruction *in, uint32_t mask);

/* The lanes in `mask` have met at `in`, which orders their accesses. */
ALWAYS_INLINE void warp_announce_meeting(Warp *warp, const Instruction *in, uint32_t mask)
{
    ANNOUNCE(warp->runner, lanes_meet, &(WarpEvent){warp, in, mask});
}

/* One path's share in an instruction that several paths of a warp execute together. */
typedef struct {
    const Instruction *in;
    uint32_t mask;
} Party;

/* Gathers the lanes that the member mask in operand `MEMBER_MASK` names, from any instruction of
 * the same kind. Returns the number of parties, or 0 when the caller must wait for more. */
enum { MEMBER_MASK = MAX_OPERANDS - 1 };
int warp_gather(Warp *warp, const Instruction *in, uint32_t mask, Party parties[WARP_SIZE]);
