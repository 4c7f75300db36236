/* What `--device auto|gpu|sim|sim:MODEL[xN]` asks for. */
#pragma once

#include "engine/hardware/model.h"

#include <glib.h>

typedef enum { CHOICE_AUTO, CHOICE_GPU, CHOICE_SIM } ChoiceKind;

typedef struct {
    ChoiceKind kind;
    const GpuModel *model; /* to simulate; one H100 unless the text names another */
    int gpu_count;
    bool model_named; /* false for "sim", which leaves a lab free to choose */
} DeviceChoice;

/* NULL means "auto". The error (ERROR_USAGE) lists what may be chosen. */
bool device_choice_parse(const char *text, DeviceChoice *choice, GError **error);

/* Makes CHOICE_AUTO into CHOICE_GPU if there is a usable GPU, and else CHOICE_SIM. It fails
 * (ERROR_UNAVAILABLE) if a GPU was demanded and there is none. CUDA is not started in this
 * process, so the caller may still fork. */
bool device_choice_resolve(DeviceChoice *choice, GError **error);
