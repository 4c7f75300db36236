/* Addresses as the learner would write them: by the array's own name, shape and element type,
 * whatever the width of the access. */
#pragma once

#include "engine/sim/machine/access.h"

typedef struct {
    char *array, *element; /* "tile" and "tile[2][5]" */
    char *phrase;          /* the element, for a sentence */
    char *size;            /* "1000 elements" or "32 by 33 elements" */
    int64_t offset;        /* in bytes, from where the name points */
    uint64_t bytes;        /* that lie from there on */
    bool is_padding;       /* between two rows */
} Place;

void place_clear(Place *place);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Place, place_clear)

/* These may need the module's twin. To get it they may have the launch start again, which discards
 * the finding that is being described. */
Place place_in_global(Warp *warp, const Request *request, const Allocation *allocation,
                      uint64_t address);
Place place_in_shared(Warp *warp, const Request *request, uint32_t address);
/* For global or shared memory. */
Place place_of_access(const AccessEvent *event, uint32_t lane);

/* The one that the request meant to reach; may be NULL. */
const SharedVariable *place_shared_variable(const Warp *warp, const Request *request,
                                            uint32_t address);

/* The learner's name for an allocation: its own, or that of the parameter that points into it. */
const char *allocation_name(const GridPlan *plan, const Allocation *allocation, DevicePtr *origin);

typedef struct {
    char *name;   /* "in" or "series[0].samples"; NULL if none was found */
    char *holder; /* the struct or array that it lies in; NULL for a parameter */
} PointerSource;

void pointer_source_clear(PointerSource *source);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(PointerSource, pointer_source_clear)

/* The pointer closest below a bad address, among the parameters and what the launch has read. */
PointerSource place_of_pointer(Warp *warp, uint64_t address);
