#include "engine/sim/model/cache.h"

#include "engine/sim/machine/access.h"
#include "engine/sim/machine/audience.h"

/* A line's word holds the last wave to touch it, plus one, above two masks of its four sectors. */
enum { DIRTY_SHIFT = 4, WAVE_SHIFT = 8, SECTOR_MASK = 15 };

/* Each touched allocation's note is the words of its lines. */
typedef struct {
    const GridPlan *plan;
    Profile *profile;
    uint32_t slot;
    GMutex mutex;       /* guards the notes' making, and the rest */
    GArray *wave_lines; /* uint64_t: the lines that each wave brought in */
    uint32_t oldest_cached_wave;
} L2;

/* One thread's share. */
typedef struct {
    L2 *l2;
    GArray *uses;          /* BufferUse, per touched allocation */
    uint64_t cached_lines; /* brought in by the current block */
} Traffic;

static void begin_wave(L2 *l2, uint32_t wave)
{
    uint64_t room = ((uint64_t)l2->plan->simulator->device.model.l2_mb << 20) / LINE_BYTES;
    g_array_set_size(l2->wave_lines, wave + 1);
    uint32_t oldest = wave;
    for (; oldest > l2->oldest_cached_wave; oldest--) {
        uint64_t lines = g_array_index(l2->wave_lines, uint64_t, oldest - 1);
        if (lines > room)
            break;
        room -= lines;
    }
    l2->oldest_cached_wave = oldest;
}

/* A block starts only when the waves before its own are over. */
static void hear_block_start(void *context, const BlockEvent *event)
{
    L2 *l2 = ((Traffic *)context)->l2;
    g_mutex_lock(&l2->mutex);
    if (event->block->wave >= l2->wave_lines->len)
        begin_wave(l2, event->block->wave);
    g_mutex_unlock(&l2->mutex);
}

static void hear_block_end(void *context, const BlockEvent *event)
{
    Traffic *traffic = context;
    g_mutex_lock(&traffic->l2->mutex);
    g_array_index(traffic->l2->wave_lines, uint64_t, event->block->wave) += traffic->cached_lines;
    g_mutex_unlock(&traffic->l2->mutex);
    traffic->cached_lines = 0;
}

static uint64_t line_table_bytes(const TouchedAllocation *touched)
{
    return (touched->allocation->bytes / LINE_BYTES + 2) * sizeof(uint32_t);
}

static _Atomic uint32_t *lines_of(L2 *l2, TouchedAllocation *touched)
{
    void *lines = touched->notes[l2->slot];
    if (lines)
        return lines;
    g_mutex_lock(&l2->mutex);
    if (!touched->notes[l2->slot])
        touched->notes[l2->slot] = pages_require(line_table_bytes(touched));
    g_mutex_unlock(&l2->mutex);
    return touched->notes[l2->slot];
}

/* `wanted` has the present and dirty bits that the access needs. Returns those it had to set. */
static uint32_t touch_line(Traffic *traffic, const Warp *warp, _Atomic uint32_t *line,
                           uint32_t wanted)
{
    uint32_t wave = warp->block->wave + 1;
    uint32_t seen = atomic_load_explicit(line, memory_order_relaxed), held;
    do {
        held = seen & ((1U << WAVE_SHIFT) - 1);
        if (seen >> WAVE_SHIFT == wave && (wanted & ~held) == 0)
            return 0;
        if (seen >> WAVE_SHIFT != wave)
            held = seen >> WAVE_SHIFT > traffic->l2->oldest_cached_wave ? held | held >> DIRTY_SHIFT
                                                                        : 0;
    } while (!atomic_compare_exchange_weak(line, &seen, wave << WAVE_SHIFT | held | wanted));
    traffic->cached_lines += seen >> WAVE_SHIFT != wave;
    return wanted & ~held;
}

/* Widens a range of a BufferUse to cover another; one that ends at 0 is empty. */
ALWAYS_INLINE void span_extend(uint64_t *start, uint64_t *end, uint64_t other_start,
                               uint64_t other_end)
{
    if (other_end && (!*end || other_start < *start))
        *start = other_start;
    *end = MAX(*end, other_end);
}

static void extend(uint64_t *start, uint64_t *end, const Pattern *pattern, uint64_t offset)
{
    span_extend(start, end, offset + (uint64_t)pattern->start, offset + (uint64_t)pattern->end);
}

static void hear_access(void *context, const AccessEvent *event)
{
    Traffic *traffic = context;
    TouchedAllocation *touched = event->touched;
    const Pattern *pattern = event->pattern;
    uint64_t offset = event->address - touched->allocation->base;
    uint8_t flags = event->request->detail->flags;
    GArray *uses = traffic->uses;
    if (touched->index >= uses->len)
        g_array_set_size(uses, touched->index + 1);
    BufferUse *use = &g_array_index(uses, BufferUse, touched->index);
    if (flags & ACCESS_STRONG)
        extend(&use->atomic_start, &use->atomic_end, pattern, offset);
    else if (flags & ACCESS_WRITES)
        extend(&use->write_start, &use->write_end, pattern, offset);
    else
        extend(&use->read_start, &use->read_end, pattern, offset);

    uint32_t first_sector_bits = (flags & ACCESS_WRITES ? 1U << DIRTY_SHIFT : 0) |
                                 ((flags & (ACCESS_WRITES | ACCESS_ATOMIC)) != ACCESS_WRITES);
    uint64_t origin = offset / SECTOR_BYTES;
    _Atomic uint32_t *lines = lines_of(traffic->l2, touched);
    for (int i = 0; i < pattern->cost;) {
        uint64_t line = (origin + (uint64_t)pattern->sectors[i]) / LINE_SECTORS, sector;
        uint32_t wanted = 0;
        for (; i < pattern->cost &&
               (sector = origin + (uint64_t)pattern->sectors[i]) / LINE_SECTORS == line;
             i++)
            wanted |= first_sector_bits << sector % LINE_SECTORS;
        uint32_t missed = touch_line(traffic, event->warp, &lines[line], wanted);
        if (missed) {
            use->read_sectors += lane_count(missed & SECTOR_MASK);
            use->write_sectors += lane_count(missed >> DIRTY_SHIFT);
        }
    }
}

static void add_use(BufferUse *total, const BufferUse *part)
{
    span_extend(&total->read_start, &total->read_end, part->read_start, part->read_end);
    span_extend(&total->write_start, &total->write_end, part->write_start, part->write_end);
    span_extend(&total->atomic_start, &total->atomic_end, part->atomic_start, part->atomic_end);
    total->read_sectors += part->read_sectors;
    total->write_sectors += part->write_sectors;
}

static int compare_uses(const void *first, const void *second)
{
    const BufferUse *a = first, *b = second;
    return (a->base > b->base) - (a->base < b->base);
}

static void finish(void *context, const Grid *grid)
{
    const L2 *l2 = context;
    Profile *profile = l2->profile;
    const GridPlan *plan = grid->plan;
    for (guint index = 0; index < plan->touched->len; index++) {
        const Allocation *allocation =
            ((const TouchedAllocation *)plan->touched->pdata[index])->allocation;
        BufferUse total = {.base = allocation->base};
        for (guint i = 0; i < grid->runners->len; i++) {
            const Traffic *traffic = ((const Runner *)grid->runners->pdata[i])->notes[l2->slot];
            const GArray *uses = traffic->uses;
            if (index < uses->len)
                add_use(&total, &g_array_index(uses, BufferUse, index));
        }
        if (allocation->base == plan->workspace ||
            !(total.read_end | total.write_end | total.atomic_end))
            continue;
        g_array_append_val(profile->buffers, total);
        profile->counters.dram_read_bytes += total.read_sectors * SECTOR_BYTES;
        profile->counters.dram_write_bytes += total.write_sectors * SECTOR_BYTES;
    }
    g_array_sort(profile->buffers, compare_uses);
}

static void *join(void *context, G_GNUC_UNUSED Runner *runner)
{
    /* On a cache line of its own, since each thread keeps writing to it. */
    Traffic *traffic = g_aligned_alloc(1, LINE_BYTES, LINE_BYTES);
    *traffic = (Traffic){.l2 = context, .uses = g_array_new(FALSE, TRUE, sizeof(BufferUse))};
    return traffic;
}

static void leave(void *joined)
{
    g_array_unref(((Traffic *)joined)->uses);
    g_aligned_free(joined);
}

static void empty(void *context)
{
    L2 *l2 = context;
    for (guint i = 0; i < l2->plan->touched->len; i++) {
        TouchedAllocation *touched = l2->plan->touched->pdata[i];
        pages_release(atomic_exchange(&touched->notes[l2->slot], NULL), line_table_bytes(touched));
    }
    g_array_set_size(l2->wave_lines, 0);
    l2->oldest_cached_wave = 0;
}

static void l2_free(void *context)
{
    L2 *l2 = context;
    empty(l2);
    g_array_unref(l2->wave_lines);
    g_mutex_clear(&l2->mutex);
    g_free(l2);
}

void cache_attach(GridPlan *plan, Profile *profile)
{
    L2 *l2 = g_new(L2, 1);
    *l2 = (L2){
        .plan = plan, .profile = profile, .wave_lines = g_array_new(FALSE, TRUE, sizeof(uint64_t))};
    g_mutex_init(&l2->mutex);
    l2->slot = plan_listen(plan, &(Listener){.context = l2,
                                             .block_start = hear_block_start,
                                             .block_end = hear_block_end,
                                             .global_access = hear_access,
                                             .join = join,
                                             .leave = leave,
                                             .restart = empty,
                                             .finish = finish,
                                             .free = l2_free});
}
