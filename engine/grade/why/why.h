/* Explains a failed case, once the verdict is out. It runs the case again at smaller sizes
 * (shrink.h), and then once with every value traced, for the learner's code and for the lab's
 * solution. element.h compares the two. Nothing that happens here changes a score. */
#pragma once

#include "engine/grade/trial/trial.h"

/* Whether a failed trial on the simulator is of a kind that can be explained. */
bool why_applies(const Trial *failed);

/* NULL if there is nothing to add to the trial's own message. */
Why *why_explain(const Trial *failed);
