/* What the calls about kernels share. */
#pragma once

#include "engine/host/state.h"

/* By the address of its host stub. Reports anything else. */
Kernel *kernel_find(Host *host, uint64_t stub);

/* The dynamic shared memory that a launch on the current GPU may ask for. */
int kernel_shared_limit(const Host *host, const Kernel *kernel);

/* The blocks that one SM holds at a time. */
int kernel_resident_blocks(const Host *host, const Kernel *kernel, uint64_t threads,
                           uint64_t dynamic_shared_bytes);

/* A __managed__ variable lives in shared host memory, but kernels name a copy on their GPU. These
 * go round a launch: the first fills the copies and keeps what they held, and the second brings
 * back what the kernel changed. */
GByteArray *managed_variables_lend(Host *host, int gpu);
void managed_variables_collect(Host *host, int gpu, GByteArray *before);

/* Notes what a launch touched and where it lay, and puts it on the timeline. */
void kernel_account(Host *host, Stream *stream, const Profile *profile, double measured_seconds);
