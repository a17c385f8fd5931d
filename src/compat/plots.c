/* The gnuplot scripts of cluster.xml's plots. They read DATA.csv and draw on the default terminal.
 */
#include <string.h>
#include <strings.h>

#include "base/files.h"
#include "compat/clusteringsuite.h"
#include "report/escape.h"

enum {
    DURATION_COLUMN = 6,
    FIRST_PARAMETER_COLUMN = 8
};

/* Parameters are numbered with the clustered ones first. */
static const bl_feature *parameter(const bl_suite *suite, size_t index)
{
    size_t dimensions = suite->structure->bursts.points.dimensions;
    return index < dimensions ? &suite->structure->bursts.features[index]
                              : &suite->reported[index - dimensions];
}

static bl_status find_column(const bl_suite *suite, const char *name, bool raw, size_t *column,
                             bl_error *error)
{
    size_t dimensions = suite->structure->bursts.points.dimensions;
    for (size_t i = 0; i < dimensions + suite->reported_count; i++) {
        *column = FIRST_PARAMETER_COLUMN + i + (i >= dimensions || !raw ? dimensions : 0);
        if (strcasecmp(parameter(suite, i)->name, name) == 0)
            return BL_OK;
    }
    *column = DURATION_COLUMN;
    if (strcasecmp(name, BL_DURATION) == 0)
        return BL_OK;
    return BL_FAIL(error, BL_BAD_INPUT, "%s: a plot shows %s, which is no parameter",
                   suite->results->options->clustering.path, name);
}

static void add_axis(bl_text *script, char letter, const bl_plot_axis *axis)
{
    bl_text_add(script, "set %clabel ", letter);
    bl_escape_gnuplot(script, axis->title ? axis->title : axis->feature);
    bl_text_add(script, " noenhanced\nset %crange [", letter);
    bl_text_add(script, isnan(axis->least) ? "*:" : "%g:", axis->least);
    bl_text_add(script, isnan(axis->most) ? "*]\n" : "%g]\n", axis->most);
}

static bl_status compose(const bl_suite *suite, const bl_plot_wish *wish, bl_text *path,
                         bl_text *script, bl_error *error)
{
    const bl_plot_axis *axes[] = {&wish->x, &wish->y, &wish->z};
    size_t count = wish->z.feature ? 3 : 2, columns[3] = {0};
    size_t cluster_column = FIRST_PARAMETER_COLUMN +
                            2 * suite->structure->bursts.points.dimensions + suite->reported_count;
    bl_text_add(path, "%s%s", suite->prefix, count == 3 ? ".3D" : "");
    bl_text_add(script, "set datafile separator ','\nset key outside right\ndata = './' . ");
    bl_escape_gnuplot(script, bl_base_name(suite->prefix));
    bl_text_add(script, " . '.DATA.csv'\n");
    for (size_t i = 0; i < count; i++) {
        BL_TRY(find_column(suite, axes[i]->feature, wish->raw, &columns[i], error));
        add_axis(script, (char)('x' + i), axes[i]);
        bl_text_add(path, ".");
        for (const char *next = axes[i]->feature; *next; next++)
            bl_text_append(path, *next == '/' ? "_" : next, 1);
    }
    bl_text_add(path, "%s.gnuplot", wish->raw || count == 3 ? "" : ".Normalized");
    bl_text_add(script, "%s for [c = %d:%zu] data using ($%zu == c + %d ? $%zu : NaN):%zu",
                count == 3 ? "splot" : "plot", suite->structure->clusters[0].bursts == 0,
                suite->structure->cluster_count, cluster_column, BL_SUITE_OFFSET, columns[0],
                columns[1]);
    bl_text_add(script, count == 3 ? ":%zu" : " ", columns[2]);
    bl_text_add(script, " with points title c ? sprintf('Cluster %%d', c) : 'Noise'\npause -1 "
                        "'Press return to continue'\n");
    return path->failed ? BL_NO_MEMORY : BL_OK;
}

static bl_status write_plot(const bl_suite *suite, const bl_plot_wish *wish, bl_error *error)
{
    bl_text path = {0}, script = {0};
    bl_status status = compose(suite, wish, &path, &script, error);
    if (status == BL_OK)
        status = bl_write_file(path.at, &script, error);
    free(path.at);
    free(script.at);
    return status;
}

static bl_plot_axis axis_of(const bl_suite *suite, size_t index)
{
    return (bl_plot_axis){parameter(suite, index)->name, NULL, NAN, NAN};
}

bl_status bl_write_suite_plots(const bl_suite *suite, bl_error *error)
{
    const bl_cluster_settings *settings = &suite->results->options->clustering;
    size_t dimensions = suite->structure->bursts.points.dimensions,
           all = dimensions + suite->reported_count;
    if (!settings->all_plots) {
        BL_EACH(const bl_plot_wish, wish, settings->plots)
            BL_TRY(write_plot(suite, wish, error));
        return BL_OK;
    }
    for (size_t x = 0; x < dimensions; x++) {
        for (size_t y = x + 1; y < dimensions; y++) {
            bl_plot_wish wish = {.x = axis_of(suite, x), .y = axis_of(suite, y)};
            BL_TRY(write_plot(suite, &wish, error));
            wish.raw = true;
            BL_TRY(write_plot(suite, &wish, error));
            for (size_t z = dimensions; z <= all; z++) {
                wish.z = z < all ? axis_of(suite, z) : (bl_plot_axis){"Duration", NULL, NAN, NAN};
                BL_TRY(write_plot(suite, &wish, error));
            }
        }
    }
    return BL_OK;
}
