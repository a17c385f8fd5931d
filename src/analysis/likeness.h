/* Sorts sequences of operations into groups that are alike but for where their captures begin
 * and end. */
#ifndef BL_ANALYSIS_LIKENESS_H
#define BL_ANALYSIS_LIKENESS_H

#include "base/index.h"
#include "base/vector.h"

typedef struct {
    uint64_t pair;
    size_t count;
} bl_pair_count;

/* A sequence, kept as the counts of its neighbouring pairs. Zeroed is empty. */
typedef struct {
    uint64_t key; /* sequences with different keys are never alike */
    uint64_t last;
    size_t length;
    bl_index index;
    BL_VECTOR(bl_pair_count) pairs;
} bl_signature;

BL_MUST_CHECK bl_status bl_signature_add(bl_signature *signature, uint64_t operation);
void bl_signature_free(bl_signature *signature);

/* Two sequences are alike when the longer holds nine tenths of the shorter's pairs.
 * Groups count from 0 in the order of their first members. */
BL_MUST_CHECK bl_status bl_group_alike(const bl_signature *signatures, size_t count,
                                       uint32_t *group_of, size_t *group_count);

#endif
