/* Times a launch of any size, by running as little of it as will do, with no checks or counters. */
#pragma once

#include "engine/device/device.h"

/* See Device.model_launch. */
DeviceStatus sampling_run(const Launch *launch, ModelledLaunch *modelled);
