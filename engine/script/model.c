/* A row of the table of GPU models, as a Lua table with the same field names. */
#include "engine/script/script.h"

#define SET_STRING(record, field) script_set_string(lua, #field, (record)->field)
#define SET_NUMBER(record, field) script_set_number(lua, #field, (record)->field)

static void push_peaks(lua_State *lua, const PeakRates *peak)
{
    lua_newtable(lua);
    SET_NUMBER(peak, fp32);
    SET_NUMBER(peak, fp64);
    SET_NUMBER(peak, tf32);
    SET_NUMBER(peak, fp16);
    SET_NUMBER(peak, bf16);
    SET_NUMBER(peak, fp8);
    SET_NUMBER(peak, int8);
    SET_NUMBER(peak, fp4);
    script_make_strict(lua, -1, "there is no peak rate \"%s\".");
}

void script_push_model(lua_State *lua, const GpuModel *model)
{
    lua_newtable(lua);
    SET_STRING(model, id);
    SET_STRING(model, name);
    SET_STRING(model, architecture);
    SET_STRING(model, memory_type);
    SET_NUMBER(model, year);
    SET_NUMBER(model, capability);
    SET_NUMBER(model, sms);
    SET_NUMBER(model, fp32_lanes_per_sm);
    SET_NUMBER(model, tensor_cores_per_sm);
    SET_NUMBER(model, threads_per_sm);
    SET_NUMBER(model, blocks_per_sm);
    SET_NUMBER(model, l1_kb);
    SET_NUMBER(model, shared_kb_per_sm);
    SET_NUMBER(model, shared_kb_per_block);
    SET_NUMBER(model, shared_reserved_bytes);
    SET_NUMBER(model, shared_unit_bytes);
    SET_NUMBER(model, boost_mhz);
    SET_NUMBER(model, l2_mb);
    SET_NUMBER(model, memory_gb);
    SET_NUMBER(model, watts);
    SET_NUMBER(model, memory_gbps);
    SET_NUMBER(model, pcie_generation);
    SET_NUMBER(model, pcie_gbps);
    SET_NUMBER(model, nvlink_generation);
    SET_NUMBER(model, nvlink_links);
    SET_NUMBER(model, nvlink_link_gbps);
    lua_pushboolean(lua, model->tensor_peaks_unconfirmed);
    lua_setfield(lua, -2, "tensor_peaks_unconfirmed");
    push_peaks(lua, &model->peak);
    lua_setfield(lua, -2, "peak");
    script_make_strict(lua, -1, "there is no GPU property \"%s\".");
}

const GpuModel *script_find_model(lua_State *lua, const char *id)
{
    const GpuModel *model = gpu_model_find(id);
    if (model)
        return model;
    GString *ids = g_string_new(NULL);
    for (size_t i = 0; i < gpu_model_count; i++)
        g_string_append_printf(ids, "%s%s", i ? ", " : "", gpu_models[i].id);
    script_error(lua, id, "there is no GPU model \"%s\". The models are %s.", id,
                 script_push_owned(lua, g_string_free(ids, FALSE)));
}
