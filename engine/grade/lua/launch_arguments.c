#include "engine/grade/lua/launch_arguments.h"

#include "engine/grade/lua/arguments.h"
#include "engine/grade/trial/device_array.h"

#include <string.h>

static void pack_tensor_map(lua_State *lua, const Given *given, const char *name, uint8_t *to)
{
    TensorMapRequest request = given->map;
    request.address = device_array_bind(lua, given->index, name);
    Device *device = trial_current(lua, "launch")->device;
    if (!device->encode_tensor_map || device->encode_tensor_map(device, &request, to) != DEVICE_OK)
        script_error(lua, NULL,
                     "%s refuses this tensor map. Rows of the array and of the box must be "
                     "multiples of 16 bytes, and the box no wider than its swizzle",
                     device->name);
}

static void pack(lua_State *lua, const Given *given, const char *name, uint8_t *to)
{
    switch (given->kind) {
    case GIVEN_NUMBER: memcpy(to, &given->bits, element_bytes(given->parameter->element)); break;
    case GIVEN_NULL: break;
    case GIVEN_ARRAY:
        memcpy(to, &(DevicePtr){device_array_bind(lua, given->index, name)}, sizeof(DevicePtr));
        break;
    case GIVEN_TENSOR_MAP: pack_tensor_map(lua, given, name, to); break;
    case GIVEN_LIST: arguments_refuse(lua, given);
    }
}

const void *launch_push_parameters(lua_State *lua, const Signature *signature,
                                   const KernelInfo *kernel, bool is_learners)
{
    const Given *given = arguments_push(lua, signature, is_learners);
    size_t bytes = kernel_parameter_bytes(kernel);
    uint8_t *packed = memset(lua_newuserdatauv(lua, bytes, 0), 0, bytes);
    for (int i = 0; i < signature->count; i++) {
        const KernelParameter *declared = &kernel->parameters[i];
        const char *name = declared->name ?: given[i].parameter->name;
        pack(lua, &given[i], is_learners ? name : NULL, packed + declared->offset);
    }
    return packed;
}
