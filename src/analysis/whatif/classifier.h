/* Numbers things by their kind and by how many of that kind came before in the same round. */
#ifndef BL_ANALYSIS_WHATIF_CLASSIFIER_H
#define BL_ANALYSIS_WHATIF_CLASSIFIER_H

#include "base/index.h"
#include "base/vector.h"

typedef struct {
    int64_t round;
    uint32_t count;
} bl_kind_tally;

/* Zeroed is empty. */
typedef struct {
    bl_index kinds, classes;
    BL_VECTOR(bl_kind_tally) seen;
} bl_classifier;

BL_MUST_CHECK bl_status bl_classify(bl_classifier *self, uint64_t kind, int64_t round,
                                    uint32_t *class);
void bl_classifier_free(bl_classifier *self);

#endif
