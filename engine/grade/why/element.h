/* Says why one element is wrong, from what it was made of and what the solution's was. */
#pragma once

#include "engine/grade/why/locate.h"

void element_explain(const Traces *traces, OutputPlace place, WhyElement *element);
