/* The nodes of a lineage in words. */
#pragma once

#include "engine/lineage/lineage.h"
#include "engine/report/why.h"

/* Who made the node that an output's element holds. */
WhyStep *steps_describe_store(const Lineage *lineage, Label store, const char *element);

/* Gives the element the steps of a route (lineage/route.h): one for each stay on a line. */
void steps_describe_route(const Lineage *lineage, const GArray *route, WhyElement *element);
