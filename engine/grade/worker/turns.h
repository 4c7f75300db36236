/* Workers that run side by side take turns on each GPU, so that none disturbs another's timing. */
#pragma once

#include "engine/grade/trial/session.h"

/* Waits until the session's GPUs are free, and keeps them until this process ends. It must come
 * before CUDA starts. It does nothing unless the request has `common_folder`. */
bool turns_take_gpus(Session *session, GError **error);
