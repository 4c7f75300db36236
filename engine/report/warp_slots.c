#include "engine/report/warp_slots.h"

#include "engine/hardware/model.h"

static void slot_clear(void *pointer)
{
    g_array_unref(((WarpSlot *)pointer)->spans);
}

static int by_scheduler(const void *first, const void *second)
{
    const WarpSlot *a = first, *b = second;
    return a->scheduler != b->scheduler ? a->scheduler - b->scheduler : a->number - b->number;
}

static int by_start(const void *first, const void *second)
{
    const WarpSpan *a = first, *b = second;
    return (a->start > b->start) - (a->start < b->start);
}

WarpSlots *warp_slots_new(const CycleProfile *cycles)
{
    WarpSlots *schedule = g_new0(WarpSlots, 1);
    schedule->slots = g_array_new(FALSE, FALSE, sizeof(WarpSlot));
    g_array_set_clear_func(schedule->slots, slot_clear);
    g_autoptr(GHashTable) spans_by_slot = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < cycles->schedule->len; i++) {
        const WarpSpan *span = &g_array_index(cycles->schedule, WarpSpan, i);
        GArray *spans = g_hash_table_lookup(spans_by_slot, GINT_TO_POINTER(span->slot));
        if (!spans) {
            spans = g_array_new(FALSE, FALSE, sizeof(WarpSpan));
            WarpSlot slot = {span->slot, span->slot % SCHEDULERS_PER_SM, spans};
            g_array_append_val(schedule->slots, slot);
            g_hash_table_insert(spans_by_slot, GINT_TO_POINTER(span->slot), spans);
        }
        g_array_append_vals(spans, span, 1);
        schedule->cycles = MAX(schedule->cycles, span->start + span->cycles);
    }
    g_array_sort(schedule->slots, by_scheduler);
    for (guint i = 0; i < schedule->slots->len; i++)
        g_array_sort(g_array_index(schedule->slots, WarpSlot, i).spans, by_start);
    return schedule;
}

void warp_slots_free(WarpSlots *schedule)
{
    if (schedule)
        g_array_unref(schedule->slots);
    g_free(schedule);
}

static const WarpSpan *span_at(const WarpSlot *slot, guint index)
{
    return &g_array_index(slot->spans, WarpSpan, index);
}

static guint first_span_ending_after(const WarpSlot *slot, uint32_t cycle)
{
    guint low = 0, high = slot->spans->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (span_at(slot, middle)->start + span_at(slot, middle)->cycles <= cycle)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

static uint32_t overlap(const WarpSpan *span, uint32_t start, uint32_t end)
{
    return MIN(span->start + span->cycles, end) - MAX(span->start, start);
}

StallMix slot_states(const WarpSlot *slot, uint32_t start, uint32_t end)
{
    StallMix states = {0};
    for (guint i = first_span_ending_after(slot, start);
         i < slot->spans->len && span_at(slot, i)->start < end; i++)
        states.of[span_at(slot, i)->stall] += overlap(span_at(slot, i), start, end);
    return states;
}

const WarpSpan *slot_span(const WarpSlot *slot, Stall state, uint32_t start, uint32_t end)
{
    const WarpSpan *longest = NULL;
    for (guint i = first_span_ending_after(slot, start);
         i < slot->spans->len && span_at(slot, i)->start < end; i++) {
        const WarpSpan *span = span_at(slot, i);
        if (span->stall == state &&
            (!longest || overlap(span, start, end) > overlap(longest, start, end)))
            longest = span;
    }
    return longest;
}
