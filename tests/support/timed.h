/* A report with a cycle-level profile that is made by hand, so that no model can change it. */
#pragma once

#include "engine/report/report.h"

/* A passed case, and a failed speed check of 74 µs that is judged by the model. Line 6 of its
 * source calls line 2, whose bank conflicts are the largest cost. In its schedule of 640 cycles,
 * eight warps issue for 20 cycles in every 160, and wait for global memory in between. */
Report *timed_report_new(void);

static inline Check *timed_check(const Report *report)
{
    return report->checks->pdata[1];
}

static inline Profile *timed_launch(const Report *report)
{
    return report->launches->pdata[1];
}
