#include "engine/sim/machine/polling.h"

/* A loop yields once it has polled the same addresses in vain twice, or anything this often. */
enum { PATIENCE = 4096 };

void warp_note_poll(Warp *warp, const Instruction *in, uint64_t what, bool global)
{
    Polling *polling = &warp->polling;
    polling->last = in;
    polling->this_pass = (polling->this_pass * 31 + what) | 1; /* never 0 */
    warp->block->polls_global |= global;
}

bool warp_should_yield(Warp *warp)
{
    Polling *polling = &warp->polling;
    if (!polling->this_pass)
        return false;
    bool read_the_same = polling->this_pass == polling->last_pass;
    bool nothing_changed = warp->runner->changes == polling->changes_at_last_pass;
    polling->last_pass = polling->this_pass;
    polling->changes_at_last_pass = warp->runner->changes;
    polling->this_pass = 0;

    polling->impatience += read_the_same && nothing_changed ? PATIENCE / 2 : 1;
    if (polling->impatience < PATIENCE)
        return false;
    polling->impatience = 0;
    return true;
}

uint32_t warp_count_retry(Warp *warp)
{
    Polling *polling = &warp->polling;
    if (polling->changes_at_last_retry != warp->runner->changes)
        polling->idle_retries = 0;
    polling->changes_at_last_retry = warp->runner->changes;
    return ++polling->idle_retries;
}

void warp_retry(Warp *warp, const Instruction *in, uint32_t mask)
{
    warp->polling.last = in;
    warp_park(warp, in, mask, PATH_YIELDED, 0);
}
