/* A report's findings with their source lines, errors first. */
#pragma once

#include "engine/report/layout.h"

void layout_add_findings(ReportLayout *layout);
