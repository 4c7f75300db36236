/* Counts how often a warp must wait for global memory.
 *
 * ptxas issues a basic block's independent loads together, so they cost one wait: they are one
 * round. A load belongs to a later round if its address depends on an earlier load, or if it cannot
 * be moved above a store that does. Loads that the basic block does not use stay in flight into
 * the next. Rounds are numbered from 1 in each basic block, and 0 means none. */
#pragma once

#include "engine/sim/decode/facts.h"

typedef struct Decoder Decoder;

typedef struct {
    uint32_t set_in; /* one more than the basic block that last set it */
    uint32_t round;  /* the round of that basic block's loads that its value needs */
    bool holds_load; /* somewhere it is set to a loaded value, unchanged */
} RegisterRound;

typedef struct {
    RegisterRound *registers;

    /* For the current basic block, so far. */
    uint32_t issued;      /* the last round that has a load */
    uint32_t awaited;     /* the last round whose values are used */
    uint32_t store_round; /* the round that its stores and barriers wait for */
    bool awaits_earlier;  /* it uses what another basic block, or an earlier pass, loaded */
    uint32_t line;        /* of its last wait */
} Stalls;

Stalls stalls_of(const PtxFunction *function);
void stalls_clear(Stalls *stalls);

/* Follows the instruction about to be decoded. Returns whether it is the first load of a round. */
bool stalls_follow(Decoder *d);

/* Emits the counting for the basic block that is about to end. */
void stalls_end_basic_block(Decoder *d);
