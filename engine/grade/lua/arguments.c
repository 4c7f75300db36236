/* Turns a launch's Lua arguments into the kernel's parameter bytes. */
#include "engine/grade/lua/arguments.h"
#include "engine/grade/trial/device_array.h"

#include <math.h>
#include <string.h>

#define TENSOR_MAP_METATABLE "tensor map"

/* CUtensorMapDataType. Only the size matters to a plain copy. */
static int tensor_data_type(ElementType type)
{
    enum { UINT8, UINT16, UINT32, INT32, UINT64, INT64, FLOAT16, FLOAT32, FLOAT64, BFLOAT16 };
    switch (type) {
    case ELEMENT_F64: return FLOAT64;
    case ELEMENT_F32:
    case ELEMENT_TF32: return FLOAT32;
    case ELEMENT_F16: return FLOAT16;
    case ELEMENT_BF16: return BFLOAT16;
    case ELEMENT_I16:
    case ELEMENT_U16: return UINT16;
    case ELEMENT_I32: return INT32;
    case ELEMENT_U32: return UINT32;
    case ELEMENT_I64: return INT64;
    case ELEMENT_U64: return UINT64;
    default: return UINT8;
    }
}

/* The userdata is a request that lacks its address, with the array as its user value. */
int arguments_make_tensor_map(lua_State *lua)
{
    enum { LARGEST_BOX = 256, L2_PROMOTION_128_BYTES = 2 };
    static const Field fields[] = {
        {"box", IS_TABLE | IS_NUMBER | IS_REQUIRED}, {"swizzle", IS_NUMBER}, {0}};
    const Array *array = array_check(lua, 1);
    script_check_fields(lua, 2, "a tensor map", fields);
    int64_t swizzle = script_integer(lua, 2, "swizzle", 0, 0, 128);
    luaL_argcheck(lua, swizzle % 32 == 0 && swizzle != 96, 2, "swizzle is 0, 32, 64 or 128");
    TensorMapRequest request = {
        .data_type = tensor_data_type(array->type),
        .rank = 1 + array->shape.is_2d,
        .sizes = {array->shape.cols, array->shape.rows},
        .strides = {array->shape.cols * element_bytes(array->type)},
        .element_strides = {1, 1},
        .swizzle = (int)MIN(swizzle / 32, 3),
        .l2_promotion = L2_PROMOTION_128_BYTES,
    };
    luaL_argcheck(lua, script_push_list(lua, 2, "box") == request.rank, 2,
                  "the box needs as many dimensions as the array");
    for (int i = 0; i < request.rank; i++) {
        lua_geti(lua, -1, request.rank - i);
        request.box[i] = (uint32_t)array_check_count(lua, -1, 1, LARGEST_BOX);
        lua_pop(lua, 1);
    }
    *(TensorMapRequest *)lua_newuserdatauv(lua, sizeof request, 1) = request;
    luaL_newmetatable(lua, TENSOR_MAP_METATABLE);
    lua_setmetatable(lua, -2);
    lua_pushvalue(lua, 1);
    lua_setiuservalue(lua, -2, 1);
    return 1;
}

/* The pack_ functions take the value on top, and say whether it was of the right kind. */

static bool pack_tensor_map(lua_State *lua, const char *name, uint8_t *to)
{
    TensorMapRequest *request = luaL_testudata(lua, -1, TENSOR_MAP_METATABLE);
    if (!request)
        return false;
    /* Left on the stack, so that `run.args` holds the array. */
    lua_getiuservalue(lua, -1, 1);
    request->address = device_array_bind(lua, -1, name);
    Device *device = trial_current(lua, "launch")->device;
    if (!device->encode_tensor_map || device->encode_tensor_map(device, request, to) != DEVICE_OK)
        script_error(lua, NULL,
                     "%s refuses this tensor map. Rows of the array and of the box must be "
                     "multiples of 16 bytes, and the box no wider than its swizzle",
                     device->name);
    return true;
}

static bool pack_pointer(lua_State *lua, const char *name, uint8_t *to)
{
    if (!array_test(lua, -1))
        return lua_isboolean(lua, -1) && !lua_toboolean(lua, -1);
    DevicePtr address = device_array_bind(lua, -1, name);
    memcpy(to, &address, sizeof address);
    return true;
}

static bool pack_number(lua_State *lua, ElementType type, uint8_t *to)
{
    if (!lua_isboolean(lua, -1) && lua_type(lua, -1) != LUA_TNUMBER)
        return false;
    double value = lua_isboolean(lua, -1) ? lua_toboolean(lua, -1) : lua_tonumber(lua, -1), stored;
    element_store(type, &value, to, 1);
    element_load(type, to, &stored, 1);
    return element_is_float(type) || stored == value;
}

const void *arguments_push_packed(lua_State *lua, int index, const Signature *signature,
                                  const KernelInfo *kernel, bool is_learners)
{
    index = lua_absindex(lua, index);
    size_t bytes = kernel_parameter_bytes(kernel);
    uint8_t *packed = memset(lua_newuserdatauv(lua, bytes, 0), 0, bytes);
    int top = lua_gettop(lua), count = script_push_list(lua, index, "args");
    if (count != signature->count)
        script_error(lua, NULL, "args has %d values, for %s", count, signature->text);
    trial_push_record(lua);
    luaL_getsubtable(lua, -1, "args");

    for (int i = 0; i < count; i++) {
        const Parameter *parameter = &signature->parameters[i];
        const char *name =
            kernel->parameters[i].name ? kernel->parameters[i].name : parameter->name;
        name = is_learners ? name : NULL;
        uint8_t *to = packed + kernel->parameters[i].offset;
        lua_geti(lua, top + 1, i + 1);
        bool fits = parameter->passing == PASS_POINTER  ? pack_pointer(lua, name, to)
                    : parameter->passing == PASS_NUMBER ? pack_number(lua, parameter->element, to)
                                                        : pack_tensor_map(lua, name, to);
        if (!fits)
            script_error(lua, NULL, "argument %d, %s, does not fit \"%s %s\"", i + 1,
                         luaL_tolstring(lua, -1, NULL), parameter->type, parameter->name);
        if (is_learners)
            lua_setfield(lua, top + 3, parameter->name);
        lua_settop(lua, top + 3);
    }
    lua_settop(lua, top);
    return packed;
}
