/* Each call brings the return addresses of its callers. They become a line of the learner's file
 * only when one is wanted, since that takes a run of addr2line; one run serves all sites so far. */
#pragma once

#include "engine/host/build/build.h"
#include "engine/host/protocol/messages.h"

/* A place in the host code that makes calls. NULL is an unknown one. */
typedef struct CallSite CallSite;
typedef struct CallSites CallSites;

/* With no program, no line is ever looked up. */
CallSites *call_sites_new(const HostProgram *program);
void call_sites_free(CallSites *sites);

CallSite *call_site_intern(CallSites *sites, const uint32_t frames[MAX_FRAMES]);

/* In the main file; 0 when unknown. */
int call_site_line(CallSites *sites, const CallSite *site);

/* A site's number stands for its line in records, until the program has ended. */
int call_site_number(const CallSite *site);
int call_site_line_of_number(CallSites *sites, int number);
