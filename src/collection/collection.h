/* A planned Ascend collection: checked against the vendor's rules, then written as msprof flags or
 * as C. docs/collection.md describes the file. */
#ifndef BL_COLLECTION_COLLECTION_H
#define BL_COLLECTION_COLLECTION_H

#include "base/names.h"
#include "base/text.h"
#include "base/vector.h"
#include "collection/options.h"

typedef enum {
    BL_REMARK_NOTE,    /* a rule could not be checked */
    BL_REMARK_WARNING, /* the profiler takes the plan, but may not do what it says */
    BL_REMARK_ERROR
} bl_remark_level;

typedef struct {
    bl_remark_level level;
    long line;
    bl_name text; /* "PATH:LINE: error: ...", or warning or note */
} bl_remark;

typedef struct {
    long line;      /* 0 when the plan does not have it */
    bl_name value;  /* as the vendor's tools take it; NULL when it is not set or not valid */
    int64_t number; /* of a rate or size whose value is valid */
} bl_setting;

/* Zeroed is empty. */
typedef struct {
    bl_names *names;
    bl_name path;
    bl_product product;                /* 0: not stated */
    int64_t glibc;                     /* 1000 * major + minor; 0: not stated */
    int64_t previous_memory_hertz;     /* in the collection before this one; 0: not stated */
    bl_setting options[BL_OPTION_END]; /* by number */
    bl_setting ai_core, ai_cpu;        /* "on" or "off" */
    bl_setting ai_core_mode, ai_core_metrics, ai_core_hertz;
    BL_VECTOR(bl_remark) remarks; /* in order of line */
    size_t error_count;
} bl_collection;

/* Reads and checks the file. BL_BAD_INPUT when it is no well-formed <collection>; a bad value or a
 * broken rule is no failure but one of the remarks. Free the plan after a failure too. */
BL_MUST_CHECK bl_status bl_collection_load(const char *path, bl_collection *plan, bl_error *error);
void bl_collection_free(bl_collection *plan);

/* These append whole lines to `out`, for a plan without errors. */

/* msprof's flags, quoted for a POSIX shell. BL_BAD_INPUT when an option has no flag. */
BL_MUST_CHECK bl_status bl_collection_emit_msprof(const bl_collection *plan, bl_text *out,
                                                  bl_error *error);

/* A C function that makes the aclprofSetConfig calls. */
BL_MUST_CHECK bl_status bl_collection_emit_c(const bl_collection *plan, bl_text *out);

/* What the plan sets, for people. */
BL_MUST_CHECK bl_status bl_collection_describe(const bl_collection *plan, bl_text *out);

/* What to switch on in an Ascend capture to fill an empty table ("workload", "system"...), as a
 * clause with no full stop. NULL for a table that no option feeds. */
const char *bl_collection_advice(const char *table);

#endif
