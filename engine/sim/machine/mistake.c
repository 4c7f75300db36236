#include "engine/sim/machine/mistake.h"

#include "engine/sim/machine/control.h"

void mistake_announce(Warp *warp, Mistake mistake)
{
    mistake.warp = warp;
    ANNOUNCE(warp->runner, mistake, &mistake);
}

void mistake_halt(Warp *warp, DeviceStatus status, Mistake mistake)
{
    mistake_announce(warp, mistake);
    grid_halt(warp, status);
}
