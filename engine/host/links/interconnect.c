#include "engine/host/links/interconnect.h"

#include "engine/base/error.h"

static const char *const names[] = {"auto", "pcie", "mesh", "nvswitch"};

bool interconnect_parse(const char *name, Interconnect *interconnect, GError **error)
{
    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        if (!name || g_ascii_strcasecmp(name, names[i]) == 0) {
            *interconnect = i;
            return true;
        }
    }
    return error_set(error, ERROR_USAGE,
                     "There is no interconnect \"%s\". Choose pcie, mesh or nvswitch.", name);
}

bool interconnect_resolve(Interconnect *interconnect, const GpuModel *model, int gpu_count,
                          GError **error)
{
    bool has_nvlink = model->nvlink_links > 0;
    if (*interconnect > INTERCONNECT_PCIE && !has_nvlink)
        return error_set(error, ERROR_USAGE, "The %s has no NVLink, so its interconnect is pcie.",
                         model->name);
    if (gpu_count == 1 || !has_nvlink)
        *interconnect = INTERCONNECT_PCIE;
    else if (*interconnect == INTERCONNECT_DEFAULT)
        *interconnect = gpu_count == 2 ? INTERCONNECT_MESH : INTERCONNECT_NVSWITCH;
    return true;
}

const char *interconnect_name(Interconnect interconnect)
{
    return names[interconnect];
}
