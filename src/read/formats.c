#include "read/reader.h"

/* Formats that know their files by folder come before those that take any table or JSON. */
const bl_trace_format *const bl_formats[] = {
    NULL,
};
