/* The names that PAPI, perf and people give to the counters that the analysis knows. */
#ifndef BL_READ_COUNTERS_H
#define BL_READ_COUNTERS_H

#include "base/text.h"
#include "model/columns.h"

/* BL_INSTRUCTIONS or BL_CYCLES for their usual names, otherwise `label` itself. */
static inline const char *bl_counter_name(const char *label)
{
    if (bl_same_label(label, BL_INSTRUCTIONS) || bl_same_label(label, "PAPI_TOT_INS") ||
        bl_same_label(label, "instr"))
        return BL_INSTRUCTIONS;
    if (bl_same_label(label, BL_CYCLES) || bl_same_label(label, "PAPI_TOT_CYC") ||
        bl_same_label(label, "cpu-cycles"))
        return BL_CYCLES;
    return label;
}

#endif
