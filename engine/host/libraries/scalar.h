/* cuBLAS takes alpha and beta through void pointers, so the compiler cannot check their type. */
#pragma once

#include "engine/array/element.h"
#include "engine/host/memory/memory.h"

/* Warns if the host's variable at `address`, read as `type`, looks like one of another type. */
void scalar_check_type(Memory *memory, const char *name, Address address, ElementType type);
