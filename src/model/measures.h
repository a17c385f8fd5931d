/* What the analysis keeps of a rank's spans when it lets them go. Readers leave it zeroed. */
#ifndef BL_MODEL_MEASURES_H
#define BL_MODEL_MEASURES_H

#include "base/vector.h"
#include "model/records.h"

/* One iteration as its work shows it. Each may be BL_UNKNOWN. */
typedef struct {
    bl_times times;
    bl_ns forward_begin, backward_end, work_end; /* stamps */
    bl_ns input;                                 /* time inside input ranges */
    bl_ns starved; /* the part of it in which the device had nothing to do */
    bl_ns late;    /* the device idled because the next launch had not come, input aside */
} bl_step_measure;

/* One metric of one operator in one iteration. */
typedef struct {
    int32_t iteration, model;
    bl_name name, type, core, metric;
    bl_ns begin, duration;
    double value;
} bl_workload;

/* The spans of one iteration, packed as docs/database.md describes. */
typedef struct {
    int32_t iteration, model;
    bl_ns begin, end;
    uint32_t spans, unpacked_size;
    uint32_t first_name;  /* the block's name 1 is timeline_names[first_name] */
    unsigned char *bytes; /* owned; zlib */
    size_t size;
} bl_timeline_block;

typedef struct {
    bool by_step; /* all but `totals` is filled in */
    bl_times totals;
    BL_VECTOR(bl_step_measure) steps; /* one for each of the rank's steps */
    BL_VECTOR(bl_workload) workload;
    BL_VECTOR(bl_timeline_block) timeline;
    BL_VECTOR(bl_name) timeline_names;
    size_t spans_left_out; /* of the timeline, for its size limit */
} bl_measures;

#endif
