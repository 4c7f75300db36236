/* The table of GPU models. It feeds the simulator, the calculators and the chapters' tables. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

/* Limits that every model shares. */
enum {
    WARP_SIZE = 32,
    MAX_BLOCK_THREADS = 1024,
    MAX_THREAD_REGISTERS = 255,
    REGISTERS_PER_SM = 65536,
    SCHEDULERS_PER_SM = 4,
    DEFAULT_BLOCK_SHARED_BYTES = 48 * 1024, /* more needs an opt-in */
    SECTOR_BYTES = 32,
    BANK_COUNT = 32,
    MAX_GPUS = 8,
};

/* Dense peaks in TFLOP/s (TOP/s for int8); 0 where the hardware lacks the type. */
typedef struct {
    double fp32, fp64;                       /* CUDA cores */
    double tf32, fp16, bf16, fp8, int8, fp4; /* Tensor Cores, accumulating in 32 bits */
} PeakRates;

typedef struct {
    const char *id; /* as in --device sim:ID */
    const char *name, *architecture, *memory_type;
    int year;       /* of the architecture */
    int capability; /* compute capability times ten: 90 is 9.0 */

    int sms, fp32_lanes_per_sm, tensor_cores_per_sm;
    int threads_per_sm, blocks_per_sm;
    int l1_kb, shared_kb_per_sm, shared_kb_per_block;
    int shared_reserved_bytes; /* per block, for the system */
    int shared_unit_bytes;     /* a block's shared memory is a multiple of this */

    int boost_mhz, l2_mb, memory_gb, memory_bus_bits, watts;
    double memory_gbps;
    PeakRates peak;
    bool tensor_peaks_unconfirmed;

    int pcie_generation;
    double pcie_gbps; /* one way */
    int nvlink_generation, nvlink_links;
    double nvlink_link_gbps; /* per link, one way */
} GpuModel;

extern const GpuModel gpu_models[];
extern const size_t gpu_model_count;

/* By id, in any letter case; NULL when there is none. */
const GpuModel *gpu_model_find(const char *id);

/* GeForce cards cannot reach each other's memory, so their copies go through the host. */
bool model_has_peer_access(const GpuModel *model);
