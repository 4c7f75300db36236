/* The cycle-level model's part of a report in JSON: see json.c. */
#pragma once

#include "engine/report/codec.h"
#include "engine/report/profile.h"

void code_line_cycles(Codec codec, LineProfile *line);
void code_launch_cycles(Codec codec, Profile *launch);
