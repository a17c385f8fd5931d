/* The files that MindSpore's profiler leaves in profiler/; see docs/formats/mindspore.md. */
#ifndef BL_READ_MINDSPORE_MINDSPORE_H
#define BL_READ_MINDSPORE_MINDSPORE_H

#include "read/reader.h"

extern const bl_trace_format bl_mindspore_format;

#endif
