#pragma once

#include "engine/device/device.h"

/* Runs a whole launch with every observer listening, and reports on it. */
DeviceStatus launch_run(const Launch *launch, LaunchResults results);
