/* The options of an analysis, from their text. */
#include <omp.h>
#include <string.h>

#include "base/values.h"
#include "pipeline/analysis.h"
#include "read/cluster_xml.h"

enum {
    CONFIG,
    EPS,
    MIN_POINTS,
    MIN_DURATION,
    MIN_SLOWDOWN,
    COMMUNICATION_THRESHOLD,
    ITERATION_MARKER,
    TIMELINE_SPANS,
    THREADS,
    STRICT
};

const char *const bl_analysis_settings[] = {"config",
                                            "eps",
                                            "min-points",
                                            "min-duration",
                                            "min-slowdown",
                                            "communication-threshold",
                                            "iteration-marker",
                                            "timeline-spans",
                                            "threads",
                                            "strict",
                                            NULL};

bl_analysis_options bl_analysis_defaults(void)
{
    return (bl_analysis_options){
        .input.options = {.threads = omp_get_max_threads(), .timeline_spans = 2000000},
        .clustering = bl_cluster_settings_default(),
        .min_slowdown = 0.03,
        .communication_threshold = 0.1};
}

void bl_analysis_options_free(bl_analysis_options *options)
{
    bl_cluster_settings_free(&options->clustering);
    free(options->marker);
    options->input.options.iteration_marker = options->marker = NULL;
}

static bl_status read_config(bl_cluster_settings *settings, const char *path, bl_error *error)
{
    if (settings->path)
        return BL_FAIL(error, BL_BAD_USAGE, "give one config, not %s and %s", settings->path, path);
    bl_cluster_settings given = *settings;
    BL_TRY(bl_read_cluster_xml(path, settings, error));
    settings->eps = given.eps > 0 ? given.eps : settings->eps;
    settings->min_points = given.min_points ? given.min_points : settings->min_points;
    settings->min_duration =
        given.min_duration != BL_UNKNOWN ? given.min_duration : settings->min_duration;
    return BL_OK;
}

bl_status bl_analysis_set(bl_analysis_options *options, const char *name, const char *value,
                          bl_error *error)
{
    int setting = 0;
    BL_TRY(bl_value_choice("an analysis", name, bl_analysis_settings, &setting, error));
    switch (setting) {
    case CONFIG:
        return read_config(&options->clustering, value, error);
    case EPS:
        return bl_value_positive(name, value, &options->clustering.eps, error);
    case MIN_POINTS:
        return bl_value_size(name, value, 1, &options->clustering.min_points, error);
    case MIN_DURATION:
        return bl_value_duration(name, value, &options->clustering.min_duration, error);
    case MIN_SLOWDOWN:
        BL_TRY(bl_value_share(name, value, &options->min_slowdown, error));
        return options->min_slowdown > 0 ? BL_OK
                                         : BL_FAIL(error, BL_BAD_USAGE, "%s must be above 0", name);
    case COMMUNICATION_THRESHOLD:
        return bl_value_share(name, value, &options->communication_threshold, error);
    case ITERATION_MARKER:
        free(options->marker);
        options->input.options.iteration_marker = options->marker = strdup(value);
        return options->marker ? BL_OK : BL_NO_MEMORY;
    case TIMELINE_SPANS:
        return bl_value_size(name, value, 0, &options->input.options.timeline_spans, error);
    case THREADS:
        return bl_value_threads(name, value, &options->input.options.threads, error);
    default:
        BL_TRY(bl_value_choice(name, value, (const char *const[]){"no", "yes", NULL}, &setting,
                               error));
        options->input.options.strict = setting;
        return BL_OK;
    }
}
