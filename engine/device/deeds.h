/* What the blocks of a modelled launch did. No check watches them, so this is all that a grader has
 * to go by. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t address, bytes;
    uint32_t block;
} Store;

typedef struct {
    /* Store, in global memory. After a whole launch, each is an allocation that may have changed.
     */
    GArray *stores;
    bool communicates;   /* a sample made an atomic or volatile access to global memory */
    bool strays;         /* some access was out of bounds */
    bool is_unsupported; /* it stopped at something that the simulator lacks */
} Deeds;
