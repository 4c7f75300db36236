/* Stands in for a real card: a simulator that claims to measure time. A kernel takes a nanosecond
 * for each warp instruction, and a copy or a product what the card's peaks allow. */
#pragma once

#include "engine/device/device.h"

/* `told` is as for card_model. */
Device *mock_gpu_open(const GpuModel *told);
