/* A block that works for long without progress is called endless. In some labs the right answer
 * does that too, and there the solution shows how long is honest. */
#pragma once

#include "engine/grade/trial/trial.h"

/* Whether a trial that timed out deserves another run. If so, the session's limit has been raised.
 */
bool patience_extend(const Trial *trial);
