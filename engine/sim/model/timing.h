#pragma once

#include "engine/report/profile.h"

/* Sets a counted profile's modelled time and its bottleneck. `code_length` is the kernel's number
 * of PTX instructions. `latest_clock` is the largest cycle count that the kernel itself has read,
 * which its time may not contradict. */
void timing_estimate(const GpuModel *model, Profile *profile, uint32_t code_length,
                     uint64_t latest_clock);

/* The time that the Tensor Cores of the whole GPU need, with each type at its own peak. */
double timing_tensor_seconds(const GpuModel *model, const Counters *counters);
