/* How near some work came to the most that the hardware can do. */
#pragma once

#include "engine/report/figures.h"

typedef struct {
    char name[32]; /* such as "DRAM bandwidth"; empty when there is no telling */
    double share;  /* 1 is at the limit */
} HardwareLimit;

/* The busiest resource over those launches that the cycle-level model followed. */
HardwareLimit limit_of_launches(Profile *const *launches, guint count);

/* The arithmetic unit that did most of the counted work, and its peak in FLOP/s. */
typedef struct {
    const char *name; /* such as "FP16 Tensor" */
    Resource resource;
    double peak;
} ArithmeticRoof;
ArithmeticRoof limit_arithmetic_roof(const GpuModel *model, const Counters *counters);

/* The nearer of a roofline's two roofs, for work that is done at these rates. */
HardwareLimit limit_of_rates(const GpuModel *model, ArithmeticRoof roof, double bytes_per_second,
                             double flops_per_second);
