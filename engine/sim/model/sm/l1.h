/* The tags of an SM's L1 cache, which keeps lines of four sectors. */
#pragma once

#include <stdint.h>

typedef struct {
    uint64_t key;    /* the line's number, plus one */
    double ready_at; /* the cycle at which its latest miss is served */
    uint32_t used_at;
    uint8_t present; /* a mask of sectors */
} L1Line;

typedef struct {
    L1Line *lines;
    uint32_t set_count, clock;
} L1;

void l1_init(L1 *l1, uint32_t line_count);
void l1_clear(L1 *l1);

/* Takes the place of the least recently used line, empty, if it is not there. */
L1Line *l1_touch(L1 *l1, uint64_t line);

/* A line that is not there takes a place too, but goes sooner. */
void l1_pass_through(L1 *l1, uint64_t line);

/* L1 looks up one line in each of its four banks of tags at a time. */
enum { TAG_BANKS = 4 };

static inline uint32_t l1_tag_bank(uint64_t line)
{
    line ^= line >> 16;
    line ^= line >> 8;
    line ^= line >> 4;
    return (uint32_t)(line ^ line >> 2) % TAG_BANKS;
}
