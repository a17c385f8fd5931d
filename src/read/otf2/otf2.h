/* OTF2 archives, as Score-P and EZTrace write them. */
#ifndef BL_READ_OTF2_OTF2_H
#define BL_READ_OTF2_OTF2_H

#include "read/reader.h"

extern const bl_trace_format bl_otf2_format;

/* Reads the archive whose anchor is the source's first file. Built only with HAVE_OTF2. */
BL_MUST_CHECK bl_status bl_otf2_read_archive(bl_reading *reading);

#endif
