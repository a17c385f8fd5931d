#include <limits.h>

#include "cli/cli.h"
#include "read/cluster_xml.h"
#include "report/verdict.h"
#include "store/save.h"

enum {
    CONFIG = 256,
    EPS,
    MIN_POINTS,
    MIN_DURATION,
    MIN_SLOWDOWN,
    COMMUNICATION_THRESHOLD,
    ITERATION_MARKER,
    TIMELINE_SPANS,
    THREADS,
    NO_FIGURES,
    STRICT,
    FAIL_ON_FINDING
};

typedef struct {
    bl_analysis_options analysis;
    const char *output, *config;
    bool no_figures, fail_on_finding;
} request;

static bl_status take_option(void *context, int option, const char *value, bl_error *error)
{
    request *self = context;
    bl_analysis_options *analysis = &self->analysis;
    switch (option) {
    case 'o':
        self->output = value;
        return BL_OK;
    case CONFIG:
        self->config = value;
        return BL_OK;
    case EPS:
        return parse_positive("--eps", value, &analysis->clustering.eps, error);
    case MIN_POINTS:
        return parse_size("--min-points", value, 1, &analysis->clustering.min_points, error);
    case MIN_DURATION:
        if (bl_parse_duration(value, BL_US, &analysis->clustering.min_duration))
            return BL_OK;
        return BL_FAIL(error, BL_BAD_USAGE,
                       "--min-duration takes a time such as 10us or 1.5ms, not '%s'", value);
    case MIN_SLOWDOWN:
        BL_TRY(parse_share("--min-slowdown", value, &analysis->min_slowdown, error));
        return analysis->min_slowdown > 0
                   ? BL_OK
                   : BL_FAIL(error, BL_BAD_USAGE, "--min-slowdown must be above 0");
    case COMMUNICATION_THRESHOLD:
        return parse_share("--communication-threshold", value, &analysis->communication_threshold,
                           error);
    case ITERATION_MARKER:
        analysis->input.options.iteration_marker = value;
        return BL_OK;
    case TIMELINE_SPANS:
        return parse_size("--timeline-spans", value, 0, &analysis->timeline_spans, error);
    case THREADS:
        return parse_threads(value, &analysis->input.options.threads, error);
    default:
        self->no_figures |= option == NO_FIGURES;
        self->fail_on_finding |= option == FAIL_ON_FINDING;
        analysis->input.options.strict |= option == STRICT;
        return BL_OK;
    }
}

/* Options on the command line win over the file's. */
static bl_status read_config(request *self, bl_error *error)
{
    bl_cluster_settings *settings = &self->analysis.clustering, given = *settings;
    BL_TRY(bl_read_cluster_xml(self->config, settings, error));
    settings->eps = given.eps > 0 ? given.eps : settings->eps;
    settings->min_points = given.min_points ? given.min_points : settings->min_points;
    settings->min_duration =
        given.min_duration != BL_UNKNOWN ? given.min_duration : settings->min_duration;
    return BL_OK;
}

static bl_status analyse(invocation *call, const request *self)
{
    bl_results results;
    bl_status status = bl_analyse(&self->analysis, &results, &call->error);
    if (status == BL_OK) {
        show_progress(NULL, "saving", 0, 1);
        status = bl_save_results(&results, self->output, &call->error);
    }
    if (status == BL_OK)
        print_notices(&results.run);
    if (self->fail_on_finding && results.diagnosis.findings.count > 0)
        call->exit_status = 3;
    bl_results_free(&results);
    return status;
}

static bl_status present(const request *self, bl_store *store)
{
    bl_text verdict = {0};
    bl_status status = bl_write_verdict(store, &verdict);
    BL_TRY(print_text(&verdict));
    (void)self;
    return status;
}

static bl_status run_with(invocation *call, request *self)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"config", required_argument, NULL, CONFIG},
        {"eps", required_argument, NULL, EPS},
        {"min-points", required_argument, NULL, MIN_POINTS},
        {"min-duration", required_argument, NULL, MIN_DURATION},
        {"min-slowdown", required_argument, NULL, MIN_SLOWDOWN},
        {"communication-threshold", required_argument, NULL, COMMUNICATION_THRESHOLD},
        {"iteration-marker", required_argument, NULL, ITERATION_MARKER},
        {"timeline-spans", required_argument, NULL, TIMELINE_SPANS},
        {"threads", required_argument, NULL, THREADS},
        {"no-figures", no_argument, NULL, NO_FIGURES},
        {"strict", no_argument, NULL, STRICT},
        {"fail-on-finding", no_argument, NULL, FAIL_ON_FINDING},
        {0}};
    BL_TRY(parse_options(call, options, take_option, self));
    BL_TRY(expect_words(call, 1, INT_MAX, "a trace file or a folder of traces"));
    if (!self->output || !*self->output)
        return BL_FAIL(&call->error, BL_BAD_USAGE, "give a folder for the results with -o");
    if (self->config)
        BL_TRY(read_config(self, &call->error));
    self->analysis.input.paths = (const char *const *)call->words;
    self->analysis.input.path_count = (size_t)call->count;
    self->analysis.input.on_progress = show_progress;
    BL_TRY(analyse(call, self));
    bl_store store;
    bl_status status = bl_store_open(self->output, &store, &call->error);
    return bl_store_close(&store, status == BL_OK ? present(self, &store) : status);
}

static bl_status run(invocation *call)
{
    request self = {.analysis = bl_analysis_defaults()};
    bl_status status = run_with(call, &self);
    bl_cluster_settings_free(&self.analysis.clustering);
    return status;
}

const command analyze_command = {
    "analyze", "read traces, name slow ranks, and write results and figures",
    "Usage: burstline analyze TRACE... -o DIR [OPTIONS]\n\n"
    "Reads one run, prints the verdict, and writes DIR/results.db and DIR/figures/. A TRACE is a "
    "file\n"
    "or a folder, searched recursively: PyTorch or other Chrome traces, Paraver, OTF2, Ascend,\n"
    "MindSpore, or a table of spans, plain or gzip. No option is needed.\n\n"
    "  -o, --output DIR       where the results go\n"
    "  --config FILE          features, filters, eps and min_points from a cluster.xml\n"
    "  --eps E                cluster with this one eps, rather than by refinement\n"
    "  --min-points K         neighbours of a core point (default: a quarter of the ranks, at "
    "least 2)\n"
    "  --min-duration TIME    leave shorter bursts out of the clusters, such as 10us (default: "
    "the\n"
    "                         shortest kinds, up to 1% of the compute time)\n"
    "  --min-slowdown SHARE   the smallest slowdown to name (default 3%)\n"
    "  --communication-threshold SHARE\n"
    "                         the communication ratio that counts as high (default 10%)\n"
    "  --iteration-marker M   the event type or region that begins each iteration\n"
    "  --timeline-spans N     how many operators to keep for timelines (default 2000000)\n"
    "  --threads N            default: all processors\n"
    "  --no-figures           write the database only\n"
    "  --strict               take a damaged file for an error, not a warning\n"
    "  --fail-on-finding      exit with status 3 when there is a finding\n\n"
    "Examples:\n"
    "  burstline analyze profiles/ -o out\n"
    "  burstline analyze run.prv.gz -o out --config cluster.xml\n"
    "  burstline analyze profiles/ -o out --no-figures --fail-on-finding --min-slowdown 10%\n",
    NULL, run};
