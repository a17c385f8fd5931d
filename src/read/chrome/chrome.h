/* Chrome-trace JSON: PyTorch's profiler (Kineto), and other programs that write slices. */
#ifndef BL_READ_CHROME_CHROME_H
#define BL_READ_CHROME_CHROME_H

#include "read/reader.h"

extern const bl_trace_format bl_chrome_format;

#endif
