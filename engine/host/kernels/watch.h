/* The flags that a kernel was polling when it stood aside, and the values that it left them with.
 * Another turn is of no use to it until one of them has changed. */
#pragma once

#include "engine/host/streams/hazard.h"

typedef struct Watch Watch;

/* `touches` holds the AreaTouch of the kernel's last turn. */
Watch *watch_new(Device *device, const GArray *touches);
void watch_free(Watch *watch);

bool watch_has_changed(const Watch *watch);
