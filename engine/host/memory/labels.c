#include "engine/host/memory/labels.h"

#include <string.h>

Lineage *labels_lineage(const Memory *memory)
{
    return memory->channel->request->lineage;
}

static void remember(LineageArea *traced, const MemoryArea *area)
{
    g_free(traced->seen);
    traced->seen = area->view ? g_memdup2(area->view, traced->bytes) : NULL;
}

void labels_place(const MemoryArea *area, LineageArea *traced)
{
    if (!traced)
        return;
    traced->address = area->address;
    remember(traced, area);
}

/* Lines take long to look up, so until labels_finish a site has the complement of a site number. */
static int stand_in_for_line(const CallSite *site)
{
    return ~call_site_number(site);
}

LineageArea *labels_of(Memory *memory, const MemoryArea *area)
{
    Lineage *lineage = labels_lineage(memory);
    if (!lineage || !area || lineage->is_full)
        return NULL;
    LineageArea *traced = lineage_find_area(lineage, area->address);
    if (traced && traced->address == area->address && traced->bytes == area->bytes)
        return traced;
    traced = lineage_add_area(
        lineage, (LineageArea){.address = area->address, .bytes = area->bytes, .name = area->name});
    if (traced && area->view)
        traced->seen = g_malloc0(area->bytes);
    if (traced && !area->name)
        traced->made_on = stand_in_for_line(area->made_at);
    return traced;
}

uint32_t labels_add_site(Memory *memory, Origin origin, const LineageArea *area)
{
    return lineage_add_site(
        labels_lineage(memory),
        &(LineageSite){.call = g_intern_string(origin.name),
                       .file = g_intern_string(memory->reporter->program->program->file),
                       .line = stand_in_for_line(origin.site),
                       .area = area});
}

static Label from_host(Memory *memory)
{
    return lineage_add(labels_lineage(memory), (LineageNode){.kind = NODE_HOST}, NULL, 0);
}

/* Memory that has no type is looked at in words. */
static void notice_host_writes(Memory *memory, const MemoryArea *area)
{
    LineageArea *traced = area && area->view ? labels_of(memory, area) : NULL;
    if (!traced || !traced->seen || memcmp(traced->seen, area->view, traced->bytes) == 0)
        return;
    Label written = from_host(memory);
    uint64_t step = traced->is_source ? traced->element_bytes : sizeof(uint32_t);
    for (uint64_t start = 0; start < traced->bytes; start += step) {
        uint64_t bytes = MIN(step, traced->bytes - start);
        if (memcmp(traced->seen + start, area->view + start, bytes) != 0)
            labels_set(traced->labels + start, bytes, written);
    }
    remember(traced, area);
}

void labels_before_kernel(Memory *memory)
{
    g_autoptr(GPtrArray) areas = labels_lineage(memory) ? memory_live_areas(memory) : NULL;
    for (guint i = 0; areas && i < areas->len; i++) {
        labels_of(memory, areas->pdata[i]);
        notice_host_writes(memory, areas->pdata[i]);
    }
}

void labels_after_kernel(Memory *memory)
{
    g_autoptr(GPtrArray) areas = labels_lineage(memory) ? memory_live_areas(memory) : NULL;
    for (guint i = 0; areas && i < areas->len; i++) {
        LineageArea *traced = labels_of(memory, areas->pdata[i]);
        if (traced)
            remember(traced, areas->pdata[i]);
    }
}

void labels_store(Memory *memory, uint32_t site, LineageArea *area, uint64_t offset, uint64_t bytes,
                  Label value)
{
    uint64_t element = area->is_source ? area->element_bytes : bytes;
    LineageNode node = {.kind = NODE_COPY, .site = site, .place = (uint32_t)(offset / element)};
    labels_set(area->labels + offset, bytes, lineage_add(labels_lineage(memory), node, &value, 1));
    const MemoryArea *own = area->seen ? area_find(memory, area->address) : NULL;
    if (own && own->view)
        memcpy(area->seen + offset, own->view + offset, bytes);
}

/* `source` is NULL if every byte gets `otherwise`. */
static void store_rows(Memory *memory, Origin origin, const Region *to, const Region *from,
                       const LineageArea *source, Label otherwise)
{
    LineageArea *target = labels_of(memory, to->area);
    uint32_t site = target ? labels_add_site(memory, origin, target) : 0;
    for (uint64_t row = 0; target && row < to->rows; row++) {
        uint64_t offset = to->address + row * to->pitch - target->address;
        const Label *labels =
            source ? source->labels + (from->address + row * from->pitch - source->address) : NULL;
        for (uint64_t done = 0, length; done < to->width; done += length) {
            length = labels ? labels_run_length(labels + done, to->width - done) : to->width;
            labels_store(memory, site, target, offset + done, length,
                         labels ? labels[done] : otherwise);
        }
    }
}

void labels_copy(Memory *memory, Origin origin, const Region *to, const Region *from)
{
    if (!labels_lineage(memory))
        return;
    notice_host_writes(memory, from->area);
    const LineageArea *source = labels_of(memory, from->area);
    store_rows(memory, origin, to, from, source, source ? NO_LABEL : from_host(memory));
}

void labels_fill(Memory *memory, Origin origin, const Region *region)
{
    store_rows(memory, origin, region, NULL, NULL, NO_LABEL);
}

static void settle_line(const Memory *memory, int *line)
{
    if (*line < 0)
        *line = call_site_line_of_number(memory->reporter->sites, ~*line);
}

void labels_finish(Memory *memory)
{
    Lineage *lineage = labels_lineage(memory);
    if (!lineage)
        return;
    labels_before_kernel(memory);
    for (guint i = 0; i < lineage->sites->len; i++)
        settle_line(memory, &g_array_index(lineage->sites, LineageSite, i).line);
    for (guint i = 0; i < lineage->areas->len; i++) {
        LineageArea *area = lineage->areas->pdata[i];
        settle_line(memory, &area->made_on);
        /* The next call is another process, which uses the same addresses. */
        area->address = LINEAGE_NOWHERE;
    }
}
