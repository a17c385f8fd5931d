/* What the files of an Ascend capture are, judged by their names and folders. */
#ifndef BL_READ_ASCEND_LAYOUT_H
#define BL_READ_ASCEND_LAYOUT_H

#include "read/logs/rows.h"

typedef enum {
    BL_ASCEND_KERNEL_DETAILS,
    BL_ASCEND_OP_SUMMARY,
    BL_ASCEND_TASK_TABLE,
    BL_ASCEND_OP_STATISTIC,
    BL_ASCEND_STEP_TRACE_TABLE,
    BL_ASCEND_STEP_TIMES,
    BL_ASCEND_TRACE_VIEW,
    BL_ASCEND_WHOLE_TIMELINE,
    BL_ASCEND_TASK_TIMELINE,
    BL_ASCEND_HCCL_TIMELINE,
    BL_ASCEND_STEP_TIMELINE,
    BL_ASCEND_CORE_TIMELINE,
    BL_ASCEND_COMMUNICATION,
    BL_ASCEND_MATRIX,
    BL_ASCEND_TORCH_DATABASE,
    BL_ASCEND_MINDSPORE_DATABASE,
    BL_ASCEND_MSPROF_DATABASE,
    BL_ASCEND_ANALYSIS_DATABASE,
    BL_ASCEND_METADATA, /* this and the next hold no timings */
    BL_ASCEND_OTHER
} bl_ascend_kind;

/* One file, and what its path says. Each number may be BL_NONE. */
typedef struct {
    const bl_file *file;
    bl_ascend_kind kind;
    int32_t number; /* the first in its name: a device or, for databases, a rank */
    int32_t device, model, iteration;
} bl_ascend_file;

typedef BL_VECTOR(bl_ascend_file) bl_ascend_files;

bl_ascend_file bl_ascend_describe(const bl_file *file);

/* Whether the file's name alone gave its kind, rather than its header. */
bool bl_ascend_is_named(const bl_ascend_file *file);

bool bl_ascend_is_profile_database(bl_ascend_kind kind);

/* Adds the files of `kind` to `chosen`, by model, iteration and slice. Of several exports of one
 * iteration it takes the newest. */
BL_MUST_CHECK bl_status bl_ascend_choose(const bl_ascend_files *files, bl_ascend_kind kind,
                                         bl_ascend_files *chosen);

/* Makes one source of each capture: a PROF_* folder, a *_ascend_pt folder or loose files. */
BL_MUST_CHECK bl_status bl_ascend_claim(bl_files *files, bl_sources *sources, bl_error *error);

/* The N of a folder "device_N", given with its length; else BL_NONE. */
int32_t bl_ascend_folder_device(const char *folder, size_t length);

/* The length of `path` up to the slash before its last part, which ends at `length`. */
size_t bl_ascend_parent_length(const char *path, size_t length);

#endif
