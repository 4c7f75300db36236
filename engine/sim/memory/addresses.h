#pragma once

#include <stdint.h>

/* Device allocations lie in this range, which a host process is unlikely to use. */
#define SIM_ADDRESS_START UINT64_C(0x200000000000)
#define SIM_ADDRESS_END UINT64_C(0x400000000000)

/* Generic addresses with these upper words reach the other state spaces. */
enum { WINDOW_PARAM = 0x3ffd, WINDOW_LOCAL = 0x3ffe, WINDOW_SHARED = 0x3fff };
