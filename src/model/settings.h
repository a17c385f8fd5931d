/* How bursts are to be clustered: what a cluster.xml says, or the defaults. */
#ifndef BL_MODEL_SETTINGS_H
#define BL_MODEL_SETTINGS_H

#include <stdbool.h>

#include "base/names.h"
#include "base/number.h"
#include "base/vector.h"

/* The operand that stands for a burst's duration in nanoseconds. */
#define BL_DURATION "duration"

/* A number computed for each burst: a, or a OP b. */
typedef struct {
    bl_name name;
    bl_name a, b;       /* BL_DURATION, or a counter's event type in decimal, name or label */
    char operation;     /* + - * /, or 0 without b; division by zero gives 0 */
    bool logarithm;     /* cluster on the natural log; the log of 0 counts as 0 */
    double factor;      /* weight after normalising */
    double least, most; /* inclusive limits on the raw value; infinite when there is none */
} bl_feature;

typedef BL_VECTOR(bl_feature) bl_features;

typedef struct {
    bl_name feature;    /* NULL: the axis is unused */
    bl_name title;      /* may be NULL */
    double least, most; /* NaN: automatic */
} bl_plot_axis;

typedef struct {
    bl_plot_axis x, y, z;
    bool raw; /* raw rather than normalised values */
} bl_plot_wish;

/* Start from bl_cluster_settings_default. */
typedef struct {
    bl_names *names;      /* owns the names below; may be NULL when there are none */
    bl_name path;         /* of the file they came from, or NULL */
    double eps;           /* 0: chosen from the data */
    size_t min_points;    /* 0: chosen from the rank count */
    bl_ns min_duration;   /* shorter bursts are filtered; BL_UNKNOWN: chosen from the data */
    bool normalize;       /* scale each feature to 0..1 */
    double min_share;     /* clusters under this fraction of clustered time are filtered */
    bl_features features; /* the dimensions; none: chosen from the data */
    bl_features reported; /* averaged by cluster, but not clustered on */
    bool report_all_counters;
    bool all_plots;
    BL_VECTOR(bl_plot_wish) plots;
} bl_cluster_settings;

bl_cluster_settings bl_cluster_settings_default(void);
void bl_cluster_settings_free(bl_cluster_settings *settings);

#endif
