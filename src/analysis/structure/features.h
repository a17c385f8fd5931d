/* The numbers that describe a burst. */
#ifndef BL_ANALYSIS_STRUCTURE_FEATURES_H
#define BL_ANALYSIS_STRUCTURE_FEATURES_H

#include "model/run.h"
#include "model/settings.h"

/* Operands beside BL_DURATION and the counters. */
#define BL_OPERATORS "operators"
#define BL_PHASE "phase"

typedef struct {
    enum {
        BL_FROM_COUNTER,
        BL_FROM_DURATION,
        BL_FROM_OPERATORS,
        BL_FROM_PHASE
    } source;
    const bl_column *counter; /* NULL where the rank lacks it */
} bl_operand;

/* A feature bound to one rank's counters. */
typedef struct {
    const bl_rank *rank;
    bl_operand a, b;
    char operation;
} bl_feature_reader;

bl_feature_reader bl_feature_bind(const bl_feature *feature, const bl_rank *rank);

/* The raw value for one of the rank's bursts; NaN where a counter is missing. */
double bl_feature_value(const bl_feature_reader *reader, size_t burst);

/* The first operand of `feature` that no rank has, or NULL. */
const char *bl_missing_operand(const bl_feature *feature, const bl_run *run);

/* Whether bursts with an instruction count hold most of the compute time. */
bool bl_run_is_counted(const bl_run *run);

/* Writes up to BL_MAX_DIMENSIONS features that suit the run, and returns how many. */
size_t bl_default_features(const bl_run *run, bl_feature *features);

/* The feature that is just this counter. */
bl_feature bl_plain_feature(const char *name);

#endif
