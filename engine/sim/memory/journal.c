#include "engine/sim/memory/journal.h"

#include "engine/base/numbers.h"

enum { BITS_PER_BYTE = 8 };

static uint64_t table_bytes(const Allocation *allocation)
{
    return divide_up(allocation->bytes, PAGE_BYTES) * sizeof(JournalPage);
}

Journal *journal_new(Allocation *allocation)
{
    Journal *journal = g_new(Journal, 1);
    *journal = (Journal){.allocation = allocation, .pages = pages_require(table_bytes(allocation))};
    return journal;
}

void journal_free(Journal *journal)
{
    for (JournalPage *page = journal->changed_pages; page; page = page->next_changed)
        g_free(page->saved);
    pages_release(journal->pages, table_bytes(journal->allocation));
    g_free(journal);
}

/* The parts of an allocation that a page stands for. */
typedef struct {
    uint64_t start, bytes;
    uint8_t *bits;
    uint64_t bit_bytes;
} PageExtent;

static PageExtent extent_of(const Allocation *allocation, uint64_t page)
{
    PageExtent extent = {.start = page * PAGE_BYTES};
    extent.bytes = MIN(PAGE_BYTES, allocation->bytes - extent.start);
    if (allocation->written) {
        extent.bits = (uint8_t *)allocation->written + extent.start / BITS_PER_BYTE;
        extent.bit_bytes = divide_up(extent.bytes, BITS_PER_BYTE);
    }
    return extent;
}

static void save_page(Journal *journal, uint64_t index)
{
    const Allocation *allocation = journal->allocation;
    JournalPage *page = &journal->pages[index];
    PageExtent extent = extent_of(allocation, index);
    uint64_t end = extent.start + extent.bytes;
    page->next_changed = atomic_exchange(&journal->changed_pages, page);
    if (allocation->unwritten_is_zero &&
        allocation_find(allocation, extent.start, end, true) == end)
        return;
    page->saved = g_malloc(extent.bytes + extent.bit_bytes);
    memcpy(page->saved, allocation->data + extent.start, extent.bytes);
    if (extent.bits)
        memcpy(page->saved + extent.bytes, extent.bits, extent.bit_bytes);
}

static void restore_page(const Journal *journal, uint64_t index)
{
    static const uint8_t zeros[PAGE_BYTES + PAGE_BYTES / BITS_PER_BYTE];
    const uint8_t *saved = journal->pages[index].saved ? journal->pages[index].saved : zeros;
    PageExtent extent = extent_of(journal->allocation, index);
    memcpy(journal->allocation->data + extent.start, saved, extent.bytes);
    if (extent.bits)
        memcpy(extent.bits, saved + extent.bytes, extent.bit_bytes);
}

static void save_page_unless_raced(Journal *journal, uint64_t index)
{
    JournalPage *page = &journal->pages[index];
    page_lock(&page->locked);
    if (!page->changed)
        save_page(journal, index);
    atomic_store_explicit(&page->changed, true, memory_order_release);
    page_unlock(&page->locked);
}

ALWAYS_INLINE void save_page_once(Journal *journal, uint64_t index)
{
    if (!atomic_load_explicit(&journal->pages[index].changed, memory_order_acquire))
        save_page_unless_raced(journal, index);
}

void journal_save(Journal *journal, const Pattern *pattern, uint64_t offset)
{
    uint64_t lowest = (offset + (uint64_t)pattern->start) / PAGE_BYTES;
    uint64_t highest = (offset + (uint64_t)pattern->end - 1) / PAGE_BYTES;
    /* With more pages than these two, some may be ones that no lane touches. */
    if (highest - lowest <= 1) {
        save_page_once(journal, lowest);
        save_page_once(journal, highest);
        return;
    }
    FOR_ACTIVE_LANES (lane, pattern->key.mask)
        save_page_once(journal, (offset + (uint64_t)pattern_offset(pattern, lane)) / PAGE_BYTES);
}

void journal_undo(const Journal *journal)
{
    for (const JournalPage *page = journal->changed_pages; page; page = page->next_changed)
        restore_page(journal, (uint64_t)(page - journal->pages));
}
