#include "engine/sim/machine/control.h"

void warp_stop(Warp *warp)
{
    warp->runner->stopped = true;
    warp->runner->paused = NULL;
    warp->active = 0;
}

void grid_stop(Warp *warp, GridState state, DeviceStatus status, bool serial)
{
    Grid *grid = warp->runner->grid;
    g_mutex_lock(&grid->mutex);
    if (grid->state == GRID_RUNNING) {
        grid->status = status;
        grid->state = state;
    }
    grid->plan->serial |= serial;
    g_cond_broadcast(&grid->advanced);
    g_mutex_unlock(&grid->mutex);
    warp_stop(warp);
}

void grid_restart(Warp *warp)
{
    g_assert(!plan_of(warp)->is_committed);
    grid_stop(warp, GRID_RESTARTING, DEVICE_OK, false);
}

bool grid_require_serial(Warp *warp)
{
    Grid *grid = warp->runner->grid;
    if (grid->parallel)
        grid_stop(warp, GRID_RESTARTING, DEVICE_OK, true);
    else
        grid->plan->serial = true;
    return !warp->runner->stopped;
}

void grid_halt(Warp *warp, DeviceStatus status)
{
    if (grid_require_serial(warp))
        grid_stop(warp, GRID_HALTED, status, true);
}

bool grid_await_blocks_before(Grid *grid, uint32_t index)
{
    for (guint i = 0; i < grid->runners->len && grid->state == GRID_RUNNING;) {
        const Runner *other = grid->runners->pdata[i];
        if (other->current_block < index)
            g_cond_wait(&grid->advanced, &grid->mutex);
        else
            i++;
    }
    return grid->state == GRID_RUNNING;
}

bool grid_await_turn(Warp *warp)
{
    Grid *grid = warp->runner->grid;
    if (warp->block->has_turn || !grid->parallel)
        return true;
    g_mutex_lock(&grid->mutex);
    warp->block->has_turn = grid_await_blocks_before(grid, warp->block->index);
    g_mutex_unlock(&grid->mutex);
    if (!warp->block->has_turn)
        warp_stop(warp);
    return warp->block->has_turn;
}
