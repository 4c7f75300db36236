#include "engine/device/footprint.h"

static void touched_clear(void *touched)
{
    byte_set_unref(((Touched *)touched)->bytes);
}

Footprint footprint_new(void)
{
    Footprint footprint = {.reached = g_array_new(FALSE, FALSE, sizeof(Reached)),
                           .touched = g_array_new(FALSE, FALSE, sizeof(Touched))};
    g_array_set_clear_func(footprint.touched, touched_clear);
    return footprint;
}

void footprint_clear(Footprint *footprint)
{
    g_clear_pointer(&footprint->reached, g_array_unref);
    g_clear_pointer(&footprint->touched, g_array_unref);
}
