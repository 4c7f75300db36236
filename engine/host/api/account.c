/* Turns the profile of a launch into accesses, migrations, traffic on links and time. */
#include "engine/host/api/kernel.h"

static Block *block_used(Host *host, const BufferUse *use, int gpu)
{
    for (guint i = 0; i < host->managed_variables->len; i++) {
        const Variable *variable = host->managed_variables->pdata[i];
        if (variable->addresses[gpu] == use->base)
            return variable->managed;
    }
    Block *block = block_find(host, use->base);
    return block && !block->freed && block->address == use->base ? block : NULL;
}

/* A profile gives a range and a number of sectors. If those fill the range, and the launch's
 * requests used nearly all of each sector, then it touched every byte. */
static Access access_of(const BufferUse *use, const Counters *counters, bool writes)
{
    Access access = {writes ? use->write_start : use->read_start,
                     writes ? use->write_end : use->read_end, writes, .coverage = COVERS_ITS_ENDS};
    uint64_t sectors = writes ? use->write_sectors : use->read_sectors;
    double touched = writes ? counters->global_store_sectors : counters->global_load_sectors;
    double ideal =
        writes ? counters->global_store_sectors_ideal : counters->global_load_sectors_ideal;
    if (sectors * SECTOR_BYTES >= access.end - access.start)
        access.coverage = ideal >= 0.75 * touched ? COVERS_ALL : COVERS_EVERY_SECTOR;
    return access;
}

/* A kernel signals to a host that polls with atomic or volatile accesses: to pinned memory, or to
 * managed memory in code that uses the system scope. */
static bool signals_to_host(Host *host, const Profile *profile)
{
    for (guint i = 0; i < profile->buffers->len; i++) {
        const BufferUse *use = &g_array_index(profile->buffers, BufferUse, i);
        const Block *block = block_used(host, use, profile->gpu);
        if (block && block->view && use->atomic_end > 0 &&
            (!block->holders || host->uses_system_scope))
            return true;
    }
    return false;
}

static void account_buffer(Host *host, Stream *stream, const Profile *profile, const BufferUse *use,
                           Work *kernel, Work *faults)
{
    Block *block = block_used(host, use, stream->gpu);
    if (!block)
        return;
    Access reads = access_of(use, &profile->counters, false);
    Access writes = access_of(use, &profile->counters, true);
    reads.open_to_host = writes.open_to_host = signals_to_host(host, profile);
    hazard_note(host, stream, block, reads);
    hazard_note(host, stream, block, writes);
    hazard_note(host, stream, block,
                (Access){use->atomic_start, use->atomic_end, profile->counters.global_atomics > 0,
                         COVERS_ITS_ENDS, .atomic = true, .open_to_host = reads.open_to_host});
    int home = block_place(block, block->address);
    if (block->holders) {
        Access atomics = {use->atomic_start, use->atomic_end, .writes = true};
        migrate_range(block, reads, stream->gpu, PACE_FAULTING, faults);
        migrate_range(block, writes, stream->gpu, PACE_FAULTING, faults);
        migrate_range(block, atomics, stream->gpu, PACE_FAULTING, faults);
    } else if (home != stream->gpu) {
        work_add_transfer(
            kernel, (Transfer){home, stream->gpu, use->read_sectors * SECTOR_BYTES, PACE_DIRECT});
        work_add_transfer(
            kernel, (Transfer){stream->gpu, home, use->write_sectors * SECTOR_BYTES, PACE_DIRECT});
    }
}

void kernel_account(Host *host, Stream *stream, const Profile *profile, double measured_seconds)
{
    const Counters *c = &profile->counters;
    bool kept = host->result->launch_count < HOST_MAX_LAUNCHES;
    Work faults = {0};
    Work kernel = {
        .activity = {.kind = ACTIVITY_KERNEL,
                     .launch = kept ? (int)host->result->launch_count : -1,
                     .from = stream->gpu,
                     .to = stream->gpu,
                     .flops = c->fp16_flops + c->fp32_flops + c->fp64_flops + c->tensor_flops},
        .sm_share = (double)dim3_volume(profile->grid) * host->scale / host->device->model.sms,
        .measured = device_measures_time(host->device),
    };
    kernel.seconds = kernel.measured
                         ? measured_seconds
                         : host->device->kernel_seconds(host->device, profile, host->scale);
    for (guint i = 0; i < profile->buffers->len; i++)
        account_buffer(host, stream, profile, &g_array_index(profile->buffers, BufferUse, i),
                       &kernel, &faults);
    for (int i = 0; i < kernel.transfer_count; i++)
        kernel.activity.bytes += kernel.transfers[i].bytes;
    migrate_schedule(host, stream, &faults, "page faults");
    order_schedule(host, stream, &kernel);
}
