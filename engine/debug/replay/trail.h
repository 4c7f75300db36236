/* What a warp has done lately, which the simulator has no need to remember: the last point of each
 * lane, where its lanes parted, and the memory that it touched. */
#pragma once

#include "engine/debug/replay/product.h"
#include "engine/debug/replay/symbols.h"
#include "engine/sim/machine/state.h"

/* A warp at a point. A launch's visits are numbered from 1, in the order of one thread running all
 * its blocks. That number is the debugger's clock. */
typedef struct {
    uint64_t tick;
    Warp *warp;
    const Site *site;
    uint32_t lanes;
    uint32_t arriving;  /* those that have come from another line */
    uint32_t repeating; /* those that begin another trip of a loop that is all on this line */
} PointVisit;

/* Lanes whose last visit was the same. */
typedef struct {
    uint32_t lanes, depth;
    const Site *site;
    uint64_t tick;
    int line; /* of the last site that is not the kernel's closing one */
} Footing;

typedef struct {
    uint32_t lanes, first; /* the second are those of the first that went on first */
    int line;
} Parting;

/* One request to shared or global memory. */
typedef struct {
    uint64_t tick;    /* of the visit before it */
    uint64_t address; /* generic */
    int32_t offsets[WARP_SIZE];
    uint32_t lanes;
    uint8_t width;
    bool reads, writes;
} Touch;

typedef struct {
    Footing footings[WARP_SIZE];
    Parting partings[WARP_SIZE];
    uint32_t footing_count, parting_count;
    Footing latest;
    uint64_t arrival, arrival_before; /* ticks: where its line began, and the line before */
    GArray *touches;                  /* Touch: only the last so many */
    ProductCopy *product;             /* its latest; may be NULL */
} Trail;

Trail *trail_new(void);
void trail_free(Trail *trail);
void trail_reset(Trail *trail);
/* Leaves out the touches from before the warp's last two lines. */
void trail_assign(Trail *fresh, const Trail *from);

/* Fills in who is arriving and repeating. */
void trail_visit(Trail *trail, PointVisit *visit);
void trail_touch(Trail *trail, const AccessEvent *event);

/* NULL before the lane's first visit. */
const Footing *trail_footing(const Trail *trail, uint32_t lane);
/* The line where the lane went another way than `other`; 0 if that is not known. */
int trail_parting_line(const Trail *trail, uint32_t lane, uint32_t other);

/* The generic address of a request's first lane. */
uint64_t access_generic_address(const AccessEvent *event);
