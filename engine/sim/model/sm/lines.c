#include "engine/sim/model/sm/lines.h"

#include <glib.h>

enum { FIRST_CAPACITY = 256 };

static LineState *place_of(const LineTable *table, uint64_t key)
{
    uint32_t mask = table->capacity - 1;
    uint32_t at = (uint32_t)(key * UINT64_C(0x9e3779b97f4a7c15) >> 32) & mask;
    while (table->entries[at].key && table->entries[at].key != key)
        at = (at + 1) & mask;
    return &table->entries[at];
}

static void grow(LineTable *table)
{
    LineTable old = *table;
    table->capacity = old.capacity ? old.capacity * 2 : FIRST_CAPACITY;
    table->entries = g_new0(LineState, table->capacity);
    for (uint32_t i = 0; i < old.capacity; i++)
        if (old.entries[i].key)
            *place_of(table, old.entries[i].key) = old.entries[i];
    g_free(old.entries);
}

LineState *line_table_get(LineTable *table, uint64_t line)
{
    if (table->count * 3 >= table->capacity * 2)
        grow(table);
    LineState *state = place_of(table, line + 1);
    table->count += !state->key;
    state->key = line + 1;
    return state;
}

void line_table_clear(LineTable *table)
{
    g_free(table->entries);
    *table = (LineTable){0};
}
