#include "engine/hardware/card.h"

#include <glib.h>
#include <string.h>

enum { VOLTA = 70, TURING = 75, CONSUMER_BLACKWELL = 120 };

/* An SM of one generation does the same work in a cycle on every card. A card belongs to the last
 * row whose capability it has. */
static const struct Generation {
    int capability;
    const char *architecture;
    const char *relative, *geforce_relative; /* GeForce halves the rate of sums kept in 32 bits */
    int fp32_lanes;                          /* 0 for the relative's */
    int fp32_per_fp64;                       /* the same */
} generations[] = {
    {0, "Maxwell", "t4", "t4", 128, 32},
    {60, "Pascal", "v100", "v100", 0, 0},
    {61, "Pascal", "t4", "t4", 128, 32},
    {VOLTA, "Volta", "v100", "v100", 0, 0},
    {TURING, "Turing", "t4", "t4", 0, 0},
    {80, "Ampere", "a100", "a100", 0, 0},
    {86, "Ampere", "rtx3060", "rtx3060", 0, 0},
    {89, "Ada", "l40s", "rtx4090", 0, 0},
    {90, "Hopper", "h100", "h100", 0, 0},
    {100, "Blackwell", "b200", "b200", 0, 0},
    {CONSUMER_BLACKWELL, "Blackwell", "l40s", "rtx4090", 0, 0},
};

static const struct Generation *generation_of(int capability)
{
    const struct Generation *generation = generations + G_N_ELEMENTS(generations) - 1;
    while (generation->capability > capability)
        generation--;
    return generation;
}

bool card_is(const GpuModel *card, const GpuModel *model)
{
    g_autofree char *word = g_strdup_printf("\\b%s\\b", model->name);
    return card->capability == model->capability && card->sms == model->sms &&
           g_regex_match_simple(word, card->name, 0, 0);
}

static const GpuModel *listed_model(const GpuModel *told)
{
    for (size_t i = 0; i < gpu_model_count; i++)
        if (card_is(told, &gpu_models[i]))
            return &gpu_models[i];
    return NULL;
}

/* The two smallest Turing chips have none, and the driver has no attribute that says so. */
static bool has_tensor_cores(const GpuModel *card)
{
    if (card->capability != TURING)
        return card->capability >= VOLTA;
    return !g_regex_match_simple("\\b(GTX|MX ?\\d+|T\\d{3,4})\\b", card->name, 0, 0);
}

static PeakRates scaled_peaks(PeakRates peak, double cuda_cores, double tensor_cores)
{
    return (PeakRates){.fp32 = peak.fp32 * cuda_cores,
                       .fp64 = peak.fp64 * cuda_cores,
                       .tf32 = peak.tf32 * tensor_cores,
                       .fp16 = peak.fp16 * tensor_cores,
                       .bf16 = peak.bf16 * tensor_cores,
                       .fp8 = peak.fp8 * tensor_cores,
                       .int8 = peak.int8 * tensor_cores,
                       .fp4 = peak.fp4 * tensor_cores};
}

static GpuModel derived_model(const GpuModel *told)
{
    const struct Generation *generation = generation_of(told->capability);
    bool is_geforce = strstr(told->name, "GeForce") != NULL;
    const GpuModel *relative =
        gpu_model_find(is_geforce ? generation->geforce_relative : generation->relative);
    GpuModel model = *relative;
    model.architecture = generation->architecture;
    model.fp32_lanes_per_sm = generation->fp32_lanes ?: relative->fp32_lanes_per_sm;
    model.tensor_cores_per_sm = has_tensor_cores(told) ? relative->tensor_cores_per_sm : 0;

    double cycles =
        (double)told->sms * told->boost_mhz / ((double)relative->sms * relative->boost_mhz);
    double lanes = (double)model.fp32_lanes_per_sm / relative->fp32_lanes_per_sm;
    model.peak =
        scaled_peaks(relative->peak, cycles * lanes, model.tensor_cores_per_sm ? cycles : 0);
    if (generation->fp32_per_fp64)
        model.peak.fp64 = model.peak.fp32 / generation->fp32_per_fp64;
    /* Where the table has no relative that shows the difference. */
    if (is_geforce && told->capability == TURING)
        model.peak.fp16 /= 2;
    if (told->capability >= CONSUMER_BLACKWELL)
        model.peak.fp4 = (is_geforce ? 4 : 2) * model.peak.fp8;
    model.tensor_peaks_unconfirmed = true;

    /* These do not follow from the generation. */
    model.memory_type = "unknown";
    model.watts = model.nvlink_generation = model.nvlink_links = 0;
    model.nvlink_link_gbps = 0;
    return model;
}

GpuModel card_model(const GpuModel *told)
{
    const GpuModel *listed = listed_model(told);
    GpuModel model = listed ? *listed : derived_model(told);
    model.name = told->name;
    model.capability = told->capability;
    model.sms = told->sms;
    model.threads_per_sm = told->threads_per_sm;
    model.blocks_per_sm = told->blocks_per_sm;
    model.shared_kb_per_sm = told->shared_kb_per_sm;
    model.shared_kb_per_block = told->shared_kb_per_block;
    model.boost_mhz = told->boost_mhz;
    model.memory_bus_bits = told->memory_bus_bits;
    model.memory_gbps = told->memory_gbps;
    model.l2_mb = told->l2_mb;
    model.memory_gb = told->memory_gb;
    return model;
}
