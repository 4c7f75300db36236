/* Exactly which bytes of global memory a launch touched, and how. */
#pragma once

#include "engine/base/byte_set.h"

/* The last three are volatile or atomic, which is how kernels signal. */
typedef enum {
    TOUCH_READ,
    TOUCH_WRITE,
    TOUCH_POLL,     /* a load */
    TOUCH_POST,     /* a store, or an atomic whose result goes unused */
    TOUCH_EXCHANGE, /* an atomic whose result is used */
    TOUCH_KINDS,
} TouchKind;

static inline bool touch_is_strong(TouchKind kind)
{
    return kind >= TOUCH_POLL;
}

static inline bool touch_writes(TouchKind kind)
{
    return kind != TOUCH_READ && kind != TOUCH_POLL;
}

/* Whether the thread gets to see the value. */
static inline bool touch_observes(TouchKind kind)
{
    return kind != TOUCH_WRITE && kind != TOUCH_POST;
}

typedef struct {
    uint64_t base; /* the allocation's address */
    TouchKind kind;
    ByteSet *bytes; /* offsets in it; never empty */
} Touched;

typedef struct {
    uint64_t base;
    bool wrote;
} Reached;

typedef struct {
    GArray *reached; /* Reached: every allocation so far, also those that `touched` leaves out */
    GArray *touched; /* Touched, by address and kind */
    bool fenced;     /* so far, some thread has made its writes visible beyond its block */
} Footprint;

Footprint footprint_new(void);
void footprint_clear(Footprint *footprint);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Footprint, footprint_clear)
