#include "read/cluster_xml.h"

#include <math.h>
#include <string.h>

#include "algorithms/points.h"
#include "base/text.h"
#include "read/xml.h"

#define LIST_LIMIT 256 /* parameters of each kind, and plots */
#define NO_LIMIT (-1)  /* as range_min or range_max */
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

typedef struct {
    bl_xml xml;
    bl_cluster_settings *settings;
} parser;

/* *name stays as it is where the value is absent or empty. */
static bl_status read_name(parser *self, const xmlNode *node, const char *attribute, bl_name *name)
{
    const char *text = bl_xml_value(&self->xml, node, attribute);
    if (text && *text)
        BL_NEED(*name = bl_intern_text(self->settings->names, text));
    return BL_OK;
}

/* Extrae's one-letter units, where m is milliseconds and M is minutes, or any common spelling. */
static bool parse_filter(const char *text, bl_ns *duration)
{
    static const struct {
        char letter;
        int scale, times;
    } units[] = {{'n', BL_NS, 1}, {'u', BL_US, 1},   {'m', BL_MS, 1},
                 {'M', BL_S, 60}, {'H', BL_S, 3600}, {'D', BL_S, 86400}};
    size_t length = strlen(text);
    for (size_t i = 0; i < BL_COUNT_OF(units) && length > 1; i++) {
        int64_t count = 0;
        if (text[length - 1] == units[i].letter &&
            bl_parse_scaled(text, length - 1, units[i].scale, &count) && count >= 0 &&
            count <= BL_TIME_LIMIT / units[i].times) {
            *duration = count * units[i].times;
            return true;
        }
    }
    return bl_parse_duration(text, BL_US, duration);
}

static bl_feature blank_feature(void)
{
    return (bl_feature){.factor = 1, .least = -INFINITY, .most = INFINITY};
}

static bl_status read_root_attributes(parser *self)
{
    bl_xml *xml = &self->xml;
    bl_cluster_settings *settings = self->settings;
    const char *filter = bl_xml_value(xml, xml->root, "duration_filter");
    settings->min_duration = 0;
    if (filter && !parse_filter(filter, &settings->min_duration))
        return BL_XML_FAIL(xml, xml->root,
                           "duration_filter is \"%s\", but must be a time such as 1000 "
                           "(microseconds) or 1ms",
                           filter);
    double percent = 0;
    BL_TRY(bl_xml_real(xml, xml->root, "threshold_filter", &percent));
    if (percent < 0 || percent > 100)
        return BL_XML_FAIL(xml, xml->root, "threshold_filter must be a percentage from 0 to 100");
    settings->min_share = percent / 100;
    BL_TRY(bl_xml_flag(xml, xml->root, "normalize_data", &settings->normalize));

    bool use_duration = false;
    bl_feature duration = blank_feature();
    BL_TRY(bl_xml_flag(xml, xml->root, "use_duration", &use_duration));
    BL_TRY(bl_xml_flag(xml, xml->root, "apply_log", &duration.logarithm));
    BL_NEED(duration.name = bl_intern_text(settings->names, "Duration"));
    BL_NEED(duration.a = bl_intern_text(settings->names, BL_DURATION));
    BL_NEED(!use_duration || BL_PUSH(settings->features, duration));
    return BL_OK;
}

static bl_status read_algorithm(parser *self, xmlNode *node)
{
    bl_xml *xml = &self->xml;
    const char *name = bl_xml_value(xml, node, "name");
    if (!name)
        return BL_XML_FAIL(xml, node, "<clustering_algorithm> lacks name=\"DBSCAN\"");
    if (!bl_same_label(name, "DBSCAN") && !bl_same_label(name, "MUSTER_DBSCAN"))
        return BL_XML_FAIL(xml, node, "the algorithm \"%s\" is not supported; use DBSCAN", name);
    BL_TRY(bl_xml_allow(xml, node, NAMES("epsilon", "min_points")));

    const xmlNode *eps = bl_xml_child(node, "epsilon"), *least = bl_xml_child(node, "min_points");
    int64_t min_points = 0;
    BL_TRY(bl_xml_real(xml, eps, NULL, &self->settings->eps));
    BL_TRY(bl_xml_integer(xml, least, NULL, &min_points));
    if (eps && self->settings->eps <= 0)
        return BL_XML_FAIL(xml, eps, "epsilon must be above 0");
    if (least && (min_points < 1 || min_points > INT32_MAX))
        return BL_XML_FAIL(xml, least, "min_points must be from 1 to %d", INT32_MAX);
    self->settings->min_points = (size_t)min_points;
    return BL_OK;
}

static bl_status read_single(parser *self, xmlNode *node, bl_feature *feature)
{
    BL_TRY(bl_xml_allow(&self->xml, node, NAMES("event_type", "factor", "range_min", "range_max")));
    feature->a = feature->name;
    return read_name(self, bl_xml_child(node, "event_type"), NULL, &feature->a);
}

static bl_status read_mixed(parser *self, xmlNode *node, bl_feature *feature)
{
    bl_xml *xml = &self->xml;
    BL_TRY(bl_xml_allow(xml, node,
                        NAMES("event_type_a", "event_type_b", "factor", "range_min", "range_max")));
    const char *operation = bl_xml_value(xml, node, "operation");
    if (!operation || strlen(operation) != 1 || !strchr("+-*/", operation[0]))
        return BL_XML_FAIL(xml, node, "%s needs an operation attribute: +, -, * or /",
                           feature->name);
    feature->operation = operation[0];
    BL_TRY(read_name(self, bl_xml_child(node, "event_type_a"), NULL, &feature->a));
    BL_TRY(read_name(self, bl_xml_child(node, "event_type_b"), NULL, &feature->b));
    if (!feature->a || !feature->b)
        return BL_XML_FAIL(xml, node, "%s lacks <event_type_%c>", feature->name,
                           feature->a ? 'b' : 'a');
    return BL_OK;
}

static bl_status read_feature(parser *self, xmlNode *node, bl_feature *feature)
{
    bl_xml *xml = &self->xml;
    double least = NO_LIMIT, most = NO_LIMIT;
    BL_TRY(read_name(self, node, "name", &feature->name));
    if (!feature->name)
        return BL_XML_FAIL(xml, node, "<%s> lacks a name attribute", (const char *)node->name);
    BL_TRY(bl_xml_is(node, "single_event") ? read_single(self, node, feature)
                                           : read_mixed(self, node, feature));
    BL_TRY(bl_xml_flag(xml, node, "apply_log", &feature->logarithm));
    BL_TRY(bl_xml_real(xml, bl_xml_child(node, "factor"), NULL, &feature->factor));
    BL_TRY(bl_xml_real(xml, bl_xml_child(node, "range_min"), NULL, &least));
    BL_TRY(bl_xml_real(xml, bl_xml_child(node, "range_max"), NULL, &most));
    feature->least = least == NO_LIMIT ? -INFINITY : least;
    feature->most = most == NO_LIMIT ? INFINITY : most;
    if (feature->least > feature->most)
        return BL_XML_FAIL(xml, node, "range_min of %s is above its range_max", feature->name);
    return BL_OK;
}

static bool has_feature(const bl_features *features, bl_name name)
{
    BL_EACH(const bl_feature, feature, *features)
        if (feature->name == name)
            return true;
    return false;
}

static bl_status read_features(parser *self, xmlNode *list, size_t limit, bl_features *features)
{
    BL_TRY(bl_xml_allow(&self->xml, list, NAMES("*single_event", "*mixed_events")));
    BL_XML_EACH(node, list) {
        bl_feature feature = blank_feature();
        BL_TRY(read_feature(self, node, &feature));
        if (has_feature(features, feature.name))
            return BL_XML_FAIL(&self->xml, node, "two parameters are named %s", feature.name);
        if (features->count == limit)
            return BL_XML_FAIL(&self->xml, node, "more than %zu %s are not supported", limit,
                               (const char *)list->name);
        BL_NEED(BL_PUSH(*features, feature));
    }
    return BL_OK;
}

static bl_status read_axis(parser *self, const xmlNode *node, bl_plot_axis *axis)
{
    const bl_cluster_settings *settings = self->settings;
    *axis = (bl_plot_axis){.least = NAN, .most = NAN};
    BL_TRY(read_name(self, node, NULL, &axis->feature));
    BL_TRY(read_name(self, node, "title", &axis->title));
    BL_TRY(bl_xml_real(&self->xml, node, "min", &axis->least));
    BL_TRY(bl_xml_real(&self->xml, node, "max", &axis->most));
    /* With all_counters, or with features chosen from the data, only the trace has the names. */
    bool may_exist = settings->report_all_counters || settings->features.count == 0 ||
                     has_feature(&settings->features, axis->feature) ||
                     has_feature(&settings->reported, axis->feature);
    if (node && (!axis->feature || !may_exist))
        return BL_XML_FAIL(&self->xml, node, "<%s> is \"%s\", but must name a parameter",
                           (const char *)node->name, axis->feature ? axis->feature : "");
    return BL_OK;
}

static bl_status read_plot(parser *self, xmlNode *node)
{
    bl_plot_wish plot = {.raw = true};
    BL_TRY(bl_xml_allow(&self->xml, node, NAMES("x_metric", "y_metric", "z_metric")));
    BL_TRY(bl_xml_flag(&self->xml, node, "raw_metrics", &plot.raw));
    BL_TRY(read_axis(self, bl_xml_child(node, "x_metric"), &plot.x));
    BL_TRY(read_axis(self, bl_xml_child(node, "y_metric"), &plot.y));
    BL_TRY(read_axis(self, bl_xml_child(node, "z_metric"), &plot.z));
    if (!plot.x.feature || !plot.y.feature)
        return BL_XML_FAIL(&self->xml, node, "a plot needs <x_metric> and <y_metric>");
    if (self->settings->plots.count == LIST_LIMIT)
        return BL_XML_FAIL(&self->xml, node, "more than %d plots are not supported", LIST_LIMIT);
    BL_NEED(BL_PUSH(self->settings->plots, plot));
    return BL_OK;
}

static bl_status read_plots(parser *self, xmlNode *list)
{
    BL_TRY(bl_xml_flag(&self->xml, list, "all_plots", &self->settings->all_plots));
    if (self->settings->all_plots)
        return BL_OK;
    BL_TRY(bl_xml_allow(&self->xml, list, NAMES("*plot_definition")));
    BL_XML_EACH(node, list)
        BL_TRY(read_plot(self, node));
    return BL_OK;
}

static bl_status read_definition(parser *self)
{
    bl_xml *xml = &self->xml;
    bl_cluster_settings *settings = self->settings;
    BL_NEED(settings->names = bl_names_new());
    BL_NEED(settings->path = bl_intern_text(settings->names, xml->path));
    BL_TRY(bl_xml_allow(xml, xml->root,
                        NAMES("clustering_algorithm", "clustering_parameters",
                              "extrapolation_parameters", "output_plots")));
    BL_TRY(read_root_attributes(self));
    xmlNode *algorithm = bl_xml_child(xml->root, "clustering_algorithm");
    xmlNode *reported = bl_xml_child(xml->root, "extrapolation_parameters");
    if (algorithm)
        BL_TRY(read_algorithm(self, algorithm));
    BL_TRY(read_features(self, bl_xml_child(xml->root, "clustering_parameters"), BL_MAX_DIMENSIONS,
                         &settings->features));
    BL_TRY(bl_xml_flag(xml, reported, "all_counters", &settings->report_all_counters));
    BL_TRY(read_features(self, reported, LIST_LIMIT, &settings->reported));
    return read_plots(self, bl_xml_child(xml->root, "output_plots"));
}

bl_status bl_read_cluster_xml(const char *path, bl_cluster_settings *settings, bl_error *error)
{
    parser self = {.settings = settings};
    *settings = bl_cluster_settings_default();
    bl_status status = bl_xml_open(&self.xml, path, "clustering_definition", error);
    if (status == BL_OK)
        status = read_definition(&self);
    status = bl_xml_close(&self.xml, status);
    if (status != BL_OK)
        bl_cluster_settings_free(settings);
    return status;
}
