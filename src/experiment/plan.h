/* An experiment file, with its globs, sweeps and repetitions spelt out as runs.
 * docs/experiments.md describes it. */
#ifndef BL_EXPERIMENT_PLAN_H
#define BL_EXPERIMENT_PLAN_H

#include "pipeline/analysis.h"
#include "simulate/simulate.h"

#define BL_MOST_RUNS 100000

typedef BL_VECTOR(bl_fact) bl_pairs;

typedef struct {
    bl_name name;
    bl_name series;        /* runs that differ only in their input's size, or in rank count */
    bl_name configuration; /* runs that differ only by chance */
    bl_name path;          /* NULL for a simulated run */
    bl_name scaling;       /* "strong", "weak", or NULL to tell from the instructions */
    bl_pairs settings;     /* of the analysis and the simulation, in order */
    bl_pairs labels;
    /* Set as the experiment goes: */
    uint64_t fingerprint; /* of the version, settings and inputs */
    int64_t bytes;        /* of the inputs */
    bl_name failure;      /* or NULL */
    bool reused;
} bl_planned_run;

/* A table or a figure that is wanted. */
typedef struct {
    bool is_figure;
    bl_name name, file, format, style;
    size_t run; /* from 1; 0: all, or for a figure the first */
} bl_wanted;

/* Zeroed is empty. */
typedef struct {
    bl_names *names;
    BL_VECTOR(bl_planned_run) runs;
    BL_VECTOR(bl_name) labels; /* of all runs, each once */
    BL_VECTOR(bl_wanted) wanted;
} bl_plan;

/* BL_BAD_INPUT with the line for any fault of the file. Free the plan after a failure too. */
BL_MUST_CHECK bl_status bl_read_plan(const char *path, bl_plan *plan, bl_error *error);
void bl_plan_free(bl_plan *plan);

/* Gives each of the run's settings to the analysis or the simulation; both start from their
 * defaults. Free the options after a failure too. */
BL_MUST_CHECK bl_status bl_apply_settings(const bl_planned_run *run, bl_analysis_options *options,
                                          bl_simulation *simulation, bl_error *error);

#endif
