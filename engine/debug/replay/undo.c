#include "engine/debug/replay/undo.h"

#include "engine/base/numbers.h"

enum { SAVED_BYTES = 64 };

typedef struct {
    Allocation *allocation;
    uint64_t offset;
    uint8_t data[SAVED_BYTES], written[SAVED_BYTES / CHAR_BIT];
} SavedLine;

UndoLog undo_new(void)
{
    return (UndoLog){g_array_new(FALSE, FALSE, sizeof(SavedLine)), g_hash_table_new(NULL, NULL)};
}

void undo_clear(UndoLog *log)
{
    g_array_unref(log->lines);
    g_hash_table_unref(log->saved);
}

guint undo_mark(UndoLog *log)
{
    g_hash_table_remove_all(log->saved);
    return log->lines->len;
}

static size_t line_bytes(const SavedLine *line)
{
    return MIN(SAVED_BYTES, line->allocation->bytes - line->offset);
}

static uint8_t *written_bits(const SavedLine *line)
{
    return (uint8_t *)line->allocation->written + line->offset / CHAR_BIT;
}

static void save_line(UndoLog *log, Allocation *allocation, uint64_t offset)
{
    if (!g_hash_table_add(log->saved, GSIZE_TO_POINTER(allocation->base + offset)))
        return;
    SavedLine line = {.allocation = allocation, .offset = offset};
    memcpy(line.data, allocation->data + offset, line_bytes(&line));
    memcpy(line.written, written_bits(&line), divide_up(line_bytes(&line), CHAR_BIT));
    g_array_append_val(log->lines, line);
}

void undo_save(UndoLog *log, const AccessEvent *store)
{
    Allocation *allocation = store->touched->allocation;
    uint64_t latest = UINT64_MAX;
    FOR_ACTIVE_LANES (lane, store->pattern->key.mask) {
        uint64_t start = access_lane_address(store, lane) - allocation->base;
        for (uint64_t offset = start - start % SAVED_BYTES;
             offset < start + store->pattern->key.width; offset += SAVED_BYTES) {
            if (offset != latest)
                save_line(log, allocation, offset);
            latest = offset;
        }
    }
}

void undo_to(UndoLog *log, guint mark)
{
    for (guint i = log->lines->len; i-- > mark;) {
        const SavedLine *line = &g_array_index(log->lines, SavedLine, i);
        memcpy(line->allocation->data + line->offset, line->data, line_bytes(line));
        memcpy(written_bits(line), line->written, divide_up(line_bytes(line), CHAR_BIT));
        line->allocation->written_prefix = MIN(line->allocation->written_prefix, line->offset);
    }
    g_array_set_size(log->lines, mark);
    undo_mark(log);
}

void undo_forget(UndoLog *log)
{
    g_array_set_size(log->lines, 0);
    undo_mark(log);
}

size_t undo_bytes(const UndoLog *log)
{
    return log->lines->len * sizeof(SavedLine);
}
