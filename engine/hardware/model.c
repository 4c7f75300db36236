#include "engine/hardware/model.h"

#include <glib.h>

/* Data-centre parts are the SXM modules, with their larger memory. */
// clang-format off
const GpuModel gpu_models[] = {
    {.id = "v100", .name = "V100", .architecture = "Volta", .memory_type = "HBM2",
     .year = 2017, .capability = 70, .sms = 80, .fp32_lanes_per_sm = 64, .tensor_cores_per_sm = 8,
     .threads_per_sm = 2048, .blocks_per_sm = 32, .l1_kb = 128, .shared_kb_per_sm = 96,
     .shared_kb_per_block = 96, .shared_reserved_bytes = 0, .shared_unit_bytes = 256,
     .boost_mhz = 1530, .l2_mb = 6, .memory_gb = 32, .watts = 300, .memory_gbps = 900,
     .memory_bus_bits = 4096,
     .peak = {.fp32 = 15.7, .fp64 = 7.8, .fp16 = 125},
     .pcie_generation = 3, .pcie_gbps = 15.75,
     .nvlink_generation = 2, .nvlink_links = 6, .nvlink_link_gbps = 25},
    {.id = "t4", .name = "T4", .architecture = "Turing", .memory_type = "GDDR6",
     .year = 2018, .capability = 75, .sms = 40, .fp32_lanes_per_sm = 64, .tensor_cores_per_sm = 8,
     .threads_per_sm = 1024, .blocks_per_sm = 16, .l1_kb = 96, .shared_kb_per_sm = 64,
     .shared_kb_per_block = 64, .shared_reserved_bytes = 0, .shared_unit_bytes = 256,
     .boost_mhz = 1590, .l2_mb = 4, .memory_gb = 16, .watts = 70, .memory_gbps = 320,
     .memory_bus_bits = 256,
     .peak = {.fp32 = 8.1, .fp64 = 0.25, .fp16 = 65, .int8 = 130},
     .pcie_generation = 3, .pcie_gbps = 15.75},
    {.id = "a100", .name = "A100", .architecture = "Ampere", .memory_type = "HBM2e",
     .year = 2020, .capability = 80, .sms = 108, .fp32_lanes_per_sm = 64, .tensor_cores_per_sm = 4,
     .threads_per_sm = 2048, .blocks_per_sm = 32, .l1_kb = 192, .shared_kb_per_sm = 164,
     .shared_kb_per_block = 163, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 1410, .l2_mb = 40, .memory_gb = 80, .watts = 400, .memory_gbps = 2039,
     .memory_bus_bits = 5120,
     .peak = {.fp32 = 19.5, .fp64 = 9.7, .tf32 = 156, .fp16 = 312, .bf16 = 312,
              .int8 = 624},
     .pcie_generation = 4, .pcie_gbps = 31.5,
     .nvlink_generation = 3, .nvlink_links = 12, .nvlink_link_gbps = 25},
    {.id = "rtx3060", .name = "RTX 3060", .architecture = "Ampere", .memory_type = "GDDR6",
     .year = 2020, .capability = 86, .sms = 28, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 1536, .blocks_per_sm = 16, .l1_kb = 128, .shared_kb_per_sm = 100,
     .shared_kb_per_block = 99, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 1777, .l2_mb = 3, .memory_gb = 12, .watts = 170, .memory_gbps = 360,
     .memory_bus_bits = 192,
     .peak = {.fp32 = 12.7, .fp64 = 0.2, .tf32 = 12.7, .fp16 = 25.5, .bf16 = 25.5,
              .int8 = 102},
     .tensor_peaks_unconfirmed = true,
     .pcie_generation = 4, .pcie_gbps = 31.5},
    {.id = "rtx4090", .name = "RTX 4090", .architecture = "Ada", .memory_type = "GDDR6X",
     .year = 2022, .capability = 89, .sms = 128, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 1536, .blocks_per_sm = 24, .l1_kb = 128, .shared_kb_per_sm = 100,
     .shared_kb_per_block = 99, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 2520, .l2_mb = 72, .memory_gb = 24, .watts = 450, .memory_gbps = 1008,
     .memory_bus_bits = 384,
     .peak = {.fp32 = 82.6, .fp64 = 1.3, .tf32 = 82.6, .fp16 = 165, .bf16 = 165,
              .fp8 = 330, .int8 = 661},
     .tensor_peaks_unconfirmed = true,
     .pcie_generation = 4, .pcie_gbps = 31.5},
    {.id = "l40s", .name = "L40S", .architecture = "Ada", .memory_type = "GDDR6",
     .year = 2022, .capability = 89, .sms = 142, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 1536, .blocks_per_sm = 24, .l1_kb = 128, .shared_kb_per_sm = 100,
     .shared_kb_per_block = 99, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 2520, .l2_mb = 96, .memory_gb = 48, .watts = 350, .memory_gbps = 864,
     .memory_bus_bits = 384,
     .peak = {.fp32 = 91.6, .fp64 = 1.4, .tf32 = 183, .fp16 = 362, .bf16 = 362,
              .fp8 = 733, .int8 = 733},
     .pcie_generation = 4, .pcie_gbps = 31.5},
    {.id = "h100", .name = "H100", .architecture = "Hopper", .memory_type = "HBM3",
     .year = 2022, .capability = 90, .sms = 132, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 2048, .blocks_per_sm = 32, .l1_kb = 256, .shared_kb_per_sm = 228,
     .shared_kb_per_block = 227, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 1980, .l2_mb = 50, .memory_gb = 80, .watts = 700, .memory_gbps = 3350,
     .memory_bus_bits = 5120,
     .peak = {.fp32 = 67, .fp64 = 33.5, .tf32 = 495, .fp16 = 989, .bf16 = 989,
              .fp8 = 1979, .int8 = 1979},
     .pcie_generation = 5, .pcie_gbps = 63,
     .nvlink_generation = 4, .nvlink_links = 18, .nvlink_link_gbps = 25},
    {.id = "h200", .name = "H200", .architecture = "Hopper", .memory_type = "HBM3e",
     .year = 2022, .capability = 90, .sms = 132, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 2048, .blocks_per_sm = 32, .l1_kb = 256, .shared_kb_per_sm = 228,
     .shared_kb_per_block = 227, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 1980, .l2_mb = 50, .memory_gb = 141, .watts = 700, .memory_gbps = 4800,
     .memory_bus_bits = 6144,
     .peak = {.fp32 = 67, .fp64 = 33.5, .tf32 = 495, .fp16 = 989, .bf16 = 989,
              .fp8 = 1979, .int8 = 1979},
     .pcie_generation = 5, .pcie_gbps = 63,
     .nvlink_generation = 4, .nvlink_links = 18, .nvlink_link_gbps = 25},
    {.id = "b200", .name = "B200", .architecture = "Blackwell", .memory_type = "HBM3e",
     .year = 2024, .capability = 100, .sms = 148, .fp32_lanes_per_sm = 128, .tensor_cores_per_sm = 4,
     .threads_per_sm = 2048, .blocks_per_sm = 32, .l1_kb = 256, .shared_kb_per_sm = 228,
     .shared_kb_per_block = 227, .shared_reserved_bytes = 1024, .shared_unit_bytes = 128,
     .boost_mhz = 1965, .l2_mb = 126, .memory_gb = 180, .watts = 1000, .memory_gbps = 7700,
     .memory_bus_bits = 8192,
     .peak = {.fp32 = 75, .fp64 = 37, .tf32 = 1125, .fp16 = 2250, .bf16 = 2250,
              .fp8 = 4500, .int8 = 4500, .fp4 = 9000},
     .pcie_generation = 5, .pcie_gbps = 63,
     .nvlink_generation = 5, .nvlink_links = 18, .nvlink_link_gbps = 50},
};
// clang-format on

const size_t gpu_model_count = G_N_ELEMENTS(gpu_models);

const GpuModel *gpu_model_find(const char *id)
{
    for (size_t i = 0; i < gpu_model_count; i++)
        if (g_ascii_strcasecmp(gpu_models[i].id, id) == 0)
            return &gpu_models[i];
    return NULL;
}

bool model_has_peer_access(const GpuModel *model)
{
    return !g_str_has_prefix(model->id, "rtx");
}
