#include "engine/host/memory/output.h"

#include "engine/host/memory/describe.h"

#include <math.h>

void output_note_launch(MemoryArea *area, Origin origin, const Launch *launch, bool wrote)
{
    output_note_read(area);
    if (wrote)
        area->output = (AreaOutput){.writer = origin,
                                    .columns = (uint64_t)launch->grid.x * launch->block.x,
                                    .rows = (uint64_t)launch->grid.y * launch->block.y,
                                    .is_unread = true};
}

void output_note_read(MemoryArea *area)
{
    area->output.is_unread = false;
    area->output.overwriter = (Origin){0};
}

void output_note_upload(MemoryArea *area, Origin origin)
{
    if (area->output.is_unread && !area->output.overwriter.name)
        area->output.overwriter = origin;
}

void output_check_used(Memory *memory, MemoryArea *area)
{
    Reporter *reporter = memory->reporter;
    const AreaOutput *output = &area->output;
    /* A lab reads its own arrays, and the host reads what it can see, unnoticed. */
    if (!output->overwriter.name || area->name || area->view)
        return;
    Origin in_hand = reporter->call;
    reporter->call = output->overwriter;
    g_autofree char *name = area_describe(memory, area);
    reporter_warn(
        reporter, FINDING_UNUSED_RESULT,
        "Should it go the other way? To fetch a result, the host pointer comes first, and "
        "the direction is cudaMemcpyDeviceToHost.",
        "%s overwrites %s with host data, but nothing has read what %s wrote there at %s.",
        output->overwriter.name, name, output->writer.name,
        reporter_name_line(reporter, output->writer.site));
    reporter->call = in_hand;
    output_note_read(area);
}

/* After most errors, stores were dropped or the kernel stopped, so gaps say nothing new. */
static bool gaps_are_explained(const Findings *findings)
{
    for (guint i = 0; i < findings->len; i++) {
        const Finding *finding = findings->pdata[i];
        if (finding->severity == SEVERITY_ERROR && finding->kind != FINDING_RACE)
            return true;
    }
    return false;
}

static char *advice_on_gaps(const MemoryArea *area)
{
    const AreaOutput *output = &area->output;
    if (output->writer.name && area->is_pitched)
        return g_strdup(
            "Rows from cudaMallocPitch are a pitch apart, not a width, and the pitch is "
            "in bytes. Does the kernel find each row by it?");
    if (output->rows > 1 && output->rows != output->columns)
        return g_strdup_printf("%s ran with %" PRIu64 " threads along x and %" PRIu64
                               " along y. Are x and y swapped, in the grid or in the kernel? If x "
                               "counts columns, the grid's x must cover the columns.",
                               output->writer.name, output->columns, output->rows);
    return g_strdup("Fresh device memory holds whatever was there before. Did a copy or a kernel "
                    "cover all of it?");
}

static char *share_sentence(uint64_t unwritten, uint64_t bytes)
{
    static const double nearly = 0.05;
    if (unwritten == bytes)
        return g_strdup_printf("None of the %" PRIu64 " bytes that it reads was ever written.",
                               bytes);
    return g_strdup_printf(
        2 * unwritten == bytes ? "Exactly half of what it reads, %" PRIu64 " of %" PRIu64
                                 " bytes, was never written."
        : fabs((double)unwritten / (double)bytes - 0.5) < nearly
            ? "About half of what it reads, %" PRIu64 " of %" PRIu64 " bytes, was never written."
            : "In all, %" PRIu64 " of the %" PRIu64 " bytes that it reads were never written.",
        unwritten, bytes);
}

void output_check_written(Memory *memory, const Region *region, Severity severity)
{
    Device *device = memory->device;
    Reporter *reporter = memory->reporter;
    if (!device->written_prefix || !area_is_on_device(region->area) ||
        gaps_are_explained(reporter->findings))
        return;
    bool is_packed = region->rows == 1 || region->pitch == region->width;
    uint64_t rows = is_packed ? 1 : region->rows, bytes = region->width * region->rows;
    uint64_t width = bytes / MAX(rows, 1), unwritten = 0;
    Address first_gap = 0;
    for (uint64_t row = 0; row < rows; row++) {
        Address start = region->address + row * region->pitch;
        size_t written = device->written_prefix(device, start, width);
        if (written == width)
            continue;
        first_gap = first_gap ?: start + written;
        unwritten += device->unwritten_bytes(device, start, width);
    }
    if (unwritten == 0)
        return;
    g_autofree char *name = area_describe(memory, region->area);
    g_autofree char *advice = advice_on_gaps(region->area),
                    *share = share_sentence(unwritten, bytes);
    (severity == SEVERITY_ERROR ? reporter_error : reporter_warn)(
        reporter, FINDING_UNINITIALIZED, advice,
        "%s reads byte %" PRIu64 " of %s, which nothing has written. %s", reporter->call.name,
        first_gap - region->area->address, name, share);
}
