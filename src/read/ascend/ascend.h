/* The output of the Ascend profilers. docs/formats/ascend.md says what is read. */
#ifndef BL_READ_ASCEND_H
#define BL_READ_ASCEND_H

#include "read/reader.h"

/* Captures of single ranks, from msprof and torch_npu. */
extern const bl_trace_format bl_ascend_format;

/* The summary of a whole job that msprof-analyze writes. */
extern const bl_trace_format bl_ascend_cluster_format;

#endif
