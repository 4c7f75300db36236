/* A worker's job that grades nothing: it runs a program as `warpbook run` does. */
#pragma once

#include "engine/grade/trial/session.h"
#include "engine/host/run.h"

/* The program reads no input, and what it prints goes into the report. */
Report *own_program_run(const RunRequest *request, Onlooker onlooker);
