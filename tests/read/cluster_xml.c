#include <math.h>

#include "base/text.h"
#include "read/cluster_xml.h"
#include "tests/support/support.h"

#define ROOT(attributes, body)                                                                     \
    "<clustering_definition " attributes ">\n" body "</clustering_definition>"
#define DBSCAN(body) ROOT("", "<clustering_algorithm name='DBSCAN'>" body "</clustering_algorithm>")
#define PARAMETERS(body) "<clustering_parameters>" body "</clustering_parameters>"
#define PLOT(body) "<output_plots><plot_definition>" body "</plot_definition></output_plots>"
#define EVENT(name) "<single_event name='" name "'/>"

static bl_cluster_settings read_text(const char *text)
{
    bl_cluster_settings settings;
    bl_error error;
    const char *path = write_text(scratch_folder(), "cluster.xml", text);
    bl_status status = bl_read_cluster_xml(path, &settings, &error);
    if (status != BL_OK)
        fail_msg("%s", bl_error_text(&error, status));
    return settings;
}

static void the_whole_vocabulary_is_read(void **state)
{
    (void)state;
    bl_cluster_settings settings = read_text(
        ROOT("use_duration='yes' apply_log='yes' normalize_data='no' duration_filter='50' "
             "threshold_filter='2.5' unknown='passes'",
             "<output_plots all_plots='no'><plot_definition raw_metrics='no'>"
             "<x_metric title='Speed' min='0.5'>IPC</x_metric><y_metric max='9'>Work</y_metric>"
             "<z_metric>PAPI_L1_DCM</z_metric></plot_definition></output_plots>"
             "<clustering_algorithm name='DBSCAN'>"
             "<epsilon>.010</epsilon><min_points>12</min_points></clustering_algorithm>"
             "<clustering_parameters>"
             "<single_event name='Work' apply_log='yes'><event_type>42000050</event_type>"
             "<range_min>3e8</range_min><range_max>-1</range_max><factor>2</factor></single_event>"
             "<mixed_events name='IPC' operation='/'><event_type_a>42000050</event_type_a>"
             "<event_type_b>PAPI_TOT_CYC</event_type_b><range_max>4</range_max></mixed_events>"
             "</clustering_parameters>"
             "<extrapolation_parameters><single_event name='PAPI_L1_DCM'/>"
             "</extrapolation_parameters>"));
    assert_near(settings.eps, 0.01, 0);
    assert_int_equal(settings.min_points, 12);
    assert_int_equal(settings.min_duration, 50000);
    assert_near(settings.min_share, 0.025, 0);
    assert_false(settings.normalize || settings.all_plots || settings.report_all_counters);

    assert_int_equal(settings.features.count, 3);
    const bl_feature *duration = settings.features.at, *work = duration + 1, *ipc = duration + 2;
    assert_string_equal(duration->a, BL_DURATION);
    assert_true(duration->logarithm && work->logarithm && !ipc->logarithm);
    assert_string_equal(work->a, "42000050");
    assert_true(work->least == 3e8 && work->most == INFINITY && work->factor == 2);
    assert_string_equal(ipc->b, "PAPI_TOT_CYC");
    assert_true(ipc->operation == '/' && ipc->least == -INFINITY && ipc->most == 4);
    assert_string_equal(settings.reported.at[0].a, "PAPI_L1_DCM");

    const bl_plot_wish *plot = settings.plots.at;
    assert_string_equal(plot->x.title, "Speed");
    assert_true(!plot->raw && plot->x.least == 0.5 && isnan(plot->x.most) && plot->y.most == 9);
    assert_string_equal(plot->z.feature, "PAPI_L1_DCM");
    bl_cluster_settings_free(&settings);
}

static void what_is_left_out_has_its_default(void **state)
{
    (void)state;
    bl_cluster_settings settings = read_text(ROOT("", ""));
    assert_true(settings.eps == 0 && settings.min_points == 0 && settings.features.count == 0);
    assert_true(settings.min_duration == 0 && settings.min_share == 0 && settings.normalize);
    bl_cluster_settings_free(&settings);
}

static void the_duration_filter_has_units(void **state)
{
    (void)state;
    static const struct {
        const char *text;
        bl_ns duration;
    } cases[] = {{"7n", 7},
                 {"7ns", 7},
                 {"7u", 7000},
                 {"7m", 7000000},
                 {"1.5 ms", 1500000},
                 {"7S", 7000000000},
                 {"2M", 120000000000},
                 {"1H", 3600000000000},
                 {"1D", 86400000000000}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        char *text = bl_format(ROOT("duration_filter='%s'", ""), cases[i].text);
        bl_cluster_settings settings = read_text(text);
        assert_int_equal(settings.min_duration, cases[i].duration);
        bl_cluster_settings_free(&settings);
        free(text);
    }
}

static void an_editors_habits_do_not_matter(void **state)
{
    (void)state;
    bl_cluster_settings settings =
        read_text("\xef\xbb\xbf<?xml version='1.0'?>\r\n<!DOCTYPE x SYSTEM 'absent.dtd'>\r\n"
                  "<Clustering_Definition Use_Duration=' YES '>\r\n"
                  "<clustering_algorithm name='dbscan'><EPSILON>\r\n <!-- was 0.1 --> 0.2\r\n"
                  "</EPSILON><min_points><![CDATA[4.0]]></min_points></clustering_algorithm>\r\n"
                  "</Clustering_Definition>\r\n");
    assert_true(settings.eps == 0.2 && settings.min_points == 4 && settings.features.count == 1);
    bl_cluster_settings_free(&settings);
}

static void faults_are_refused_by_name_and_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"", "it is empty"},
        {"<clustering_definition>\n<a>\n</b>", "cluster.xml:3: not well-formed"},
        {"<trace/>", "must be <clustering_definition>"},
        {"<!DOCTYPE x [<!ENTITY e SYSTEM 'eps.txt'>]>" DBSCAN("<epsilon>&e;</epsilon>"),
         "entities are not supported"},
        {ROOT("", "<clustering_algorithm name='GMEANS'/>"),
         "cluster.xml:2: the algorithm \"GMEANS"},
        {ROOT("", "<plots/>"), "<plots> is unknown"},
        {ROOT("use_duration='maybe'", ""), "must be yes or no"},
        {ROOT("duration_filter='-4'", ""), "duration_filter"},
        {ROOT("threshold_filter='101'", ""), "percentage"},
        {DBSCAN("<epsilon>0,01</epsilon>"), "decimal point"},
        {DBSCAN("<epsilon>0</epsilon>"), "above 0"},
        {DBSCAN("<epsilon>1</epsilon><epsilon>2</epsilon>"), "given twice"},
        {DBSCAN("<min_points>2.5</min_points>"), "whole number"},
        {ROOT("", PARAMETERS("<single_event/>")), "lacks a name"},
        {ROOT("", PARAMETERS(EVENT("a") EVENT("a"))), "two parameters are named a"},
        {ROOT("", PARAMETERS("<mixed_events name='a' operation='^'/>")), "needs an operation"},
        {ROOT("", PARAMETERS("<mixed_events name='a' operation='+'/>")), "lacks <event_type_a>"},
        {ROOT("use_duration='yes'", PARAMETERS(EVENT("a") EVENT("b") EVENT("c") EVENT("d")
                                                   EVENT("e") EVENT("f") EVENT("g") EVENT("h"))),
         "more than 8"},
        {ROOT("", PARAMETERS(EVENT("a")) PLOT("<x_metric>a</x_metric>")), "needs <x_metric> and"},
        {ROOT("", PARAMETERS(EVENT("a")) PLOT("<x_metric>b</x_metric>")), "must name a parameter"}};
    const char *folder = scratch_folder();
    write_text(folder, "eps.txt", "0.5");
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_cluster_settings settings;
        bl_error error;
        const char *path = write_text(folder, "cluster.xml", cases[i][0]);
        assert_int_equal(bl_read_cluster_xml(path, &settings, &error), BL_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        assert_null(settings.names);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_whole_vocabulary_is_read),
        cmocka_unit_test(what_is_left_out_has_its_default),
        cmocka_unit_test(the_duration_filter_has_units),
        cmocka_unit_test(an_editors_habits_do_not_matter),
        cmocka_unit_test(faults_are_refused_by_name_and_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
