/* Who and what made an iteration, or a stretch of them, longer than usual. */
#ifndef BL_ANALYSIS_DIAGNOSIS_CULPRITS_H
#define BL_ANALYSIS_DIAGNOSIS_CULPRITS_H

#include "analysis/diagnosis/diagnosis.h"

/* The ledger's accounts of every rank over some iterations: by rank, then account. */
typedef double bl_accounts[BL_ACCOUNT_COUNT];

/* Sets the medians over iterations [first, end). `scratch` has room for those. */
void bl_typical_accounts(const bl_ledger *ledger, size_t first, size_t end, double *scratch,
                         bl_accounts *accounts);

/* Sets the anomaly's rank and phase from its excess. `scratch` has room for every rank. */
void bl_find_culprit(const bl_ledger *ledger, bl_accounts *usual, bl_accounts *seen,
                     double *scratch, bl_anomaly *anomaly);

#endif
