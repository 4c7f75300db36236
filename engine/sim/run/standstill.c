#include "engine/sim/run/standstill.h"

#include "engine/sim/run/block.h"

/* Long enough that a loop which merely reads a volatile word is seldom taken for a wait. */
enum { BUSY_WORK = 50000 };

void standstill_begin_sweep(Standstill *standstill, const Runner *runner)
{
    standstill->news = runner->news;
    standstill->global_stores = runner->global_stores;
    standstill->changes = runner->changes;
    standstill->sweep_work = 0;
}

static uint64_t register_digest(const GPtrArray *blocks)
{
    uint64_t digest = 0;
    for (guint i = 0; i < blocks->len; i++)
        digest = digest * 1000003 + block_register_digest(blocks->pdata[i]);
    return digest | 1;
}

LaunchState standstill_judge(Standstill *standstill, const Runner *runner, const GPtrArray *blocks)
{
    if (runner->news != standstill->news) {
        standstill->work = standstill->registers = 0;
        return LAUNCH_RUNNING;
    }
    /* A block may pass what it has polled on through shared memory, which nobody else can see. */
    bool shows_nothing = runner->changes == standstill->changes ||
                         runner->global_stores == standstill->global_stores;
    uint64_t before = standstill->registers;
    standstill->registers = shows_nothing ? register_digest(blocks) : 0;
    if (before && standstill->registers == before)
        return LAUNCH_WAITING;
    standstill->work += standstill->sweep_work;
    if (standstill->work < BUSY_WORK || (standstill->registers && !before))
        return LAUNCH_RUNNING;
    standstill->work = 0;
    return LAUNCH_BUSY;
}
