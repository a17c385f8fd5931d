/* Writes results to DIR/results.db. */
#ifndef BL_STORE_SAVE_H
#define BL_STORE_SAVE_H

#include "base/text.h"
#include "pipeline/analysis.h"
#include "store/writer.h"

/* Makes the folder if need be. The file appears whole or not at all, and replaces only an earlier
 * one of burstline's. */
BL_MUST_CHECK bl_status bl_save_results(const bl_results *results, const char *folder,
                                        bl_error *error);

/* A column of `bursts` and `clusters` for a feature or counter of the run. */
typedef struct {
    size_t averaged; /* index into the structure's */
    bl_name name;
} bl_extra_column;

typedef BL_VECTOR(bl_extra_column) bl_extra_columns;

BL_MUST_CHECK bl_status bl_choose_extra_columns(const bl_results *results,
                                                bl_extra_columns *extras);
void bl_add_structure_schema(bl_text *sql, const bl_extra_columns *extras);

/* Its parts, each for some tables: */
void bl_save_summary(bl_writer *writer, const bl_results *results);
void bl_save_diagnosis(bl_writer *writer, const bl_results *results);
void bl_save_structure(bl_writer *writer, const bl_results *results,
                       const bl_extra_columns *extras);
void bl_save_metrics(bl_writer *writer, const bl_results *results);
void bl_save_records(bl_writer *writer, const bl_results *results);

/* The number of a rank's step, or `otherwise` for BL_NONE. */
static inline int32_t bl_step_number(const bl_rank *rank, int32_t step, int32_t otherwise)
{
    return step == BL_NONE ? otherwise : rank->steps.at[step].number;
}

#endif
