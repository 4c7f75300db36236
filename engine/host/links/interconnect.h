/* How the GPUs of a simulated machine are wired to each other. Each also has PCIe to the host. */
#pragma once

#include "engine/hardware/model.h"

#include <glib.h>

typedef enum {
    INTERCONNECT_DEFAULT, /* PCIe without NVLink; else a mesh for two GPUs and a switch for more */
    INTERCONNECT_PCIE,
    INTERCONNECT_MESH,     /* a GPU's NVLinks are shared out evenly among its peers */
    INTERCONNECT_NVSWITCH, /* they all go to a switch, so any pair can use all of them */
} Interconnect;

/* Reads a name in any letter case; NULL is the default. The error is an ERROR_USAGE. */
bool interconnect_parse(const char *name, Interconnect *interconnect, GError **error);

/* Replaces the default, and refuses NVLink to a model that has none. */
bool interconnect_resolve(Interconnect *interconnect, const GpuModel *model, int gpu_count,
                          GError **error);

const char *interconnect_name(Interconnect interconnect);
