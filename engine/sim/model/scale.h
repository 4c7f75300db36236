/* The modelled time of work that is larger than what was simulated, or was not simulated at all. */
#pragma once

#include "engine/device/device.h"

/* The time of a counted launch on a problem `scale` times as large. It is the launch's own
 * modelled time at a scale of 1, and never less for a larger scale. */
double scale_kernel_seconds(const Profile *profile, double scale);

/* The time of a vendor's routine, which is bound by memory or by arithmetic. */
double scale_library_seconds(const GpuModel *model, const LibraryLoad *load, double scale);
