#include "engine/sim/model/scale.h"

#include <math.h>

static const double KERNEL_LAUNCH_SECONDS = 2e-6, LIBRARY_LAUNCH_SECONDS = 3e-6;

/* The shares of a GPU's peaks that tuned code reaches. */
static const double LIBRARY_MEMORY_SHARE = 0.9, LIBRARY_ARITHMETIC_SHARE = 0.8;

/* More blocks cost nothing while they find idle SMs. After that, throughput sets the time. */
double scale_kernel_seconds(const Profile *profile, double scale)
{
    double own = profile->modelled_seconds;
    double saturated = fmin(profile->saturated_seconds, own);
    double overhead = fmin(KERNEL_LAUNCH_SECONDS, own - saturated);
    return scale > 1 ? fmax(own, overhead + scale * saturated) : own;
}

double scale_library_seconds(const GpuModel *model, const LibraryLoad *load, double scale)
{
    double moving = load->bytes / (model->memory_gbps * 1e9 * LIBRARY_MEMORY_SHARE);
    double computing = load->flops / (load->peak_tflops * 1e12 * LIBRARY_ARITHMETIC_SHARE);
    return LIBRARY_LAUNCH_SECONDS + scale * fmax(moving, computing);
}
