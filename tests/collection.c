#include <stdio.h>
#include <string.h>

#include "collection/collection.h"
#include "tests/support/support.h"

#define OPTION(name, value) "<option name='" name "' value='" value "'/>"
#define MEMORY(value) OPTION("SYS_HARDWARE_MEM_FREQ", value)

static bl_status try_load(const char *attributes, const char *body, bl_collection *plan,
                          bl_error *error)
{
    static const char *folder;
    folder = folder ? folder : scratch_folder();
    char *text = bl_format("<collection %s>\n%s\n</collection>\n", attributes, body);
    bl_status status = bl_collection_load(write_text(folder, "plan.xml", text), plan, error);
    free(text);
    return status;
}

static bl_collection load(const char *attributes, const char *body)
{
    bl_collection plan;
    bl_error error;
    assert_int_equal(try_load(attributes, body, &plan, &error), BL_OK);
    return plan;
}

/* The plan has exactly one remark of `level`, which contains `part`; or none if that is NULL. */
static void expect(const char *attributes, const char *body, bl_remark_level level,
                   const char *part)
{
    bl_collection plan = load(attributes, body);
    size_t count = 0, matches = 0;
    BL_EACH(const bl_remark, remark, plan.remarks) {
        count += remark->level == level;
        matches += remark->level == level && part && strstr(remark->text, part);
    }
    size_t errors = plan.error_count, wanted = part != NULL;
    bl_collection_free(&plan);
    if (count != wanted || matches != wanted || (level != BL_REMARK_ERROR && errors > 0))
        fail_msg("%s %s: %zu such remarks and %zu errors, but expected %s", attributes, body, count,
                 errors, part ? part : "none");
}

static void expect_error(const char *attributes, const char *body, const char *part)
{
    expect(attributes, body, BL_REMARK_ERROR, part);
}

static void each_range_holds_at_both_ends(void **state)
{
    (void)state;
    const struct {
        const char *attributes, *name;
        long long least, most;
    } ranges[] = {{"", "STORAGE_LIMIT", 200, 4294967295},
                  {"", "SYS_HARDWARE_MEM_FREQ", 1, 100},
                  {"product='A3'", "SYS_HARDWARE_MEM_FREQ", 1, 100},
                  {"product='350'", "SYS_HARDWARE_MEM_FREQ", 1, 10000},
                  {"", "SYS_IO_FREQ", 1, 100},
                  {"", "SYS_INTERCONNECTION_FREQ", 1, 50},
                  {"", "DVPP_FREQ", 1, 100},
                  {"", "HOST_SYS_USAGE_FREQ", 1, 50}};
    for (size_t i = 0; i < BL_COUNT_OF(ranges); i++) {
        long long least = ranges[i].least, most = ranges[i].most;
        const long long values[] = {least - 1, least, most, most + 1};
        char body[128], limits[64];
        snprintf(limits, sizeof limits, "must be %lld to %lld", least, most);
        for (size_t k = 0; k < 4; k++) {
            snprintf(body, sizeof body, OPTION("%s", "%lld"), ranges[i].name, values[k]);
            expect_error(ranges[i].attributes, body, k == 0 || k == 3 ? limits : NULL);
        }
    }
    expect_error("", "<ai-core freq='0'/>", "1 to 100");
    expect_error("", "<ai-core freq='1'/>", NULL);
    expect_error("", "<ai-core freq='100'/>", NULL);
    expect_error("", "<ai-core freq='101'/>", "1 to 100");
}

static void a_rate_without_a_published_range_must_be_positive(void **state)
{
    (void)state;
    expect_error("", OPTION("LOW_POWER_FREQ", "0"), "1 or more");
    expect_error("", OPTION("SYS_CPU_FREQ", "0"), "1 or more");
    expect("", OPTION("LOW_POWER_FREQ", "1"), BL_REMARK_NOTE, "no highest rate");
    expect("", OPTION("SYS_CPU_FREQ", "5000"), BL_REMARK_NOTE, "no highest rate");
}

static void each_product_lacks_only_its_own_options(void **state)
{
    (void)state;
    const char *products[] = {"product='Atlas training'",
                              "product='Atlas inference'",
                              "product='Atlas 200I/500 A2'",
                              "product='atlas-a2'",
                              "product='A3'",
                              "product='Atlas 350'"};
    const struct {
        const char *body;
        int missing_on; /* index into `products`, or -1 */
    } options[] = {
        {OPTION("STORAGE_LIMIT", "200"), -1}, {MEMORY("50") OPTION("LLC_MODE", "read"), -1},
        {OPTION("SYS_IO_FREQ", "50"), 1},     {OPTION("SYS_INTERCONNECTION_FREQ", "50"), 2},
        {OPTION("DVPP_FREQ", "50"), 5},       {OPTION("HOST_SYS", "cpu"), 5},
        {OPTION("HOST_SYS_USAGE", "mem"), 5}, {OPTION("HOST_SYS_USAGE_FREQ", "50"), 5}};
    for (size_t i = 0; i < BL_COUNT_OF(options); i++)
        for (int k = 0; k < (int)BL_COUNT_OF(products); k++)
            expect_error(products[k], options[i].body,
                         k == options[i].missing_on ? "is not supported on" : NULL);
    expect("", OPTION("DVPP_FREQ", "50"), BL_REMARK_NOTE, "Atlas 350");
    expect("product='A2'", OPTION("DVPP_FREQ", "50"), BL_REMARK_NOTE, NULL);
}

static void options_need_each_other(void **state)
{
    (void)state;
    expect_error("", OPTION("LLC_MODE", "write"), "needs ACL_PROF_SYS_HARDWARE_MEM_FREQ");
    expect_error("", OPTION("LLC_MODE", "write") MEMORY("1"), NULL);
    expect("", OPTION("10", "5"), BL_REMARK_WARNING, "without ACL_PROF_HOST_SYS_USAGE");
    expect("", OPTION("10", "5") OPTION("9", "cpu"), BL_REMARK_WARNING, NULL);
    expect("", "<ai-core mode='task-based' freq='5'/>", BL_REMARK_WARNING, "only in sample-based");
    expect("", "<ai-core mode='sample-based' freq='5'/>", BL_REMARK_WARNING, NULL);
    expect("", "<ai-core metrics='Memory'>off</ai-core>", BL_REMARK_WARNING, "is off");
    expect("", "<ai-core>off</ai-core>", BL_REMARK_WARNING, NULL);
}

static void caveats_of_the_memory_rate(void **state)
{
    (void)state;
    expect("product='350'", MEMORY("100"), BL_REMARK_WARNING, NULL);
    expect("product='350'", MEMORY("101"), BL_REMARK_WARNING, "only QoS and SoC");

    expect("glibc='2.33'", MEMORY("50"), BL_REMARK_WARNING, "bug 19329");
    expect("glibc='2.9'", MEMORY("50"), BL_REMARK_WARNING, "bug 19329");
    expect("glibc='2.34'", MEMORY("50"), BL_REMARK_WARNING, NULL);
    expect("glibc='2.33'", OPTION("DVPP_FREQ", "50"), BL_REMARK_WARNING, NULL);
    expect("product='training'", MEMORY("50"), BL_REMARK_NOTE, "bug 19329");

    const char *products[] = {"product='200I/500 A2'", "product='A2'",        "product='A3'",
                              "product='training'",    "product='inference'", "product='350'"};
    for (size_t i = 0; i < BL_COUNT_OF(products); i++) {
        expect(products[i], "<option name='3' value='51' previous='50'/>", BL_REMARK_WARNING,
               i < 3 ? "from 50 to 51 Hz" : NULL);
        expect(products[i], "<option name='3' value='50' previous='50'/>", BL_REMARK_WARNING, NULL);
    }
    expect("product='A2' glibc='2.34'", MEMORY("50"), BL_REMARK_NOTE, "SoC bandwidth");
}

static void mistakes_are_named_with_their_line(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {OPTION("0", "1"), "plan.xml:2: error: the option's name is \"0\""},
        {OPTION("2", "1"), "aclprofConfigType"},
        {OPTION("15", "1"), "aclprofConfigType"},
        {"<option value='1'/>", "aclprofConfigType"},
        {OPTION("1", "200") OPTION("14", "x"), NULL},
        {OPTION("1", "2GB"), "a whole number of MB"},
        {MEMORY("2.5"), "a whole number of Hz"},
        {MEMORY("-1"), "a whole number of Hz"},
        {MEMORY("99999999999999999999"), "a whole number of Hz"},
        {MEMORY("5") "\n" OPTION("3", "6"), "plan.xml:3: error: ACL_PROF_SYS_HARDWARE_MEM_FREQ is "
                                            "given twice"},
        {MEMORY("5") OPTION("LLC_MODE", "both"), "read or write"},
        {OPTION("HOST_SYS", "cpu,disk"), "cpu, mem or cpu,mem"},
        {OPTION("HOST_SYS_USAGE", ""), "cpu, mem or cpu,mem"},
        {OPTION("SCALE", ""), "some text"},
        {"<option name='5' value='5' previous='4'/>", "takes a previous rate"},
        {"<option name='3' value='5' previous='0'/>", "previous is"},
        {"<ai-core mode='both'/>", "task-based or sample-based"},
        {"<ai-core metrics='Pipes'/>", "PipeUtilization"},
        {"<ai-cpu>maybe</ai-cpu>", "on or off"}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++)
        expect_error("", cases[i][0], cases[i][1]);
    expect_error("product='A4'", "<ai-cpu/>", "product is \"A4\"");
    expect_error("produkt='350'", "<ai-cpu/>", "no attribute \"produkt\"");
    expect_error("glibc='2'", "<ai-cpu/>", "a version");
    expect("", "", BL_REMARK_WARNING, "sets nothing");
}

static void a_file_that_is_no_plan_is_refused(void **state)
{
    (void)state;
    const char *cases[][2] = {{"<option", "not well-formed"},
                              {"<opton name='1'/>", "plan.xml:2: <opton> is unknown"},
                              {"<ai-cpu><ai-core/></ai-cpu>", "<ai-core> is unknown"}};
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_collection plan;
        bl_error error;
        assert_int_equal(try_load("", cases[i][0], &plan, &error), BL_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        bl_collection_free(&plan);
    }
}

typedef struct {
    bl_text flags, code;
} emitted;

static emitted emit(const char *body)
{
    bl_collection plan = load("", body);
    emitted out = {0};
    bl_error error;
    assert_int_equal(plan.error_count, 0);
    assert_int_equal(bl_collection_emit_msprof(&plan, &out.flags, &error), BL_OK);
    assert_int_equal(bl_collection_emit_c(&plan, &out.code), BL_OK);
    bl_collection_free(&plan);
    return out;
}

static void every_option_is_emitted_in_the_vendors_form(void **state)
{
    (void)state;
    emitted out =
        emit("<AI-CPU/><Option Name='acl_prof_storage_limit'> 300 mb </Option>"
             "<ai-core mode='Sample-Based' metrics='l2cache' freq='9'/>" //
             OPTION("3", "50 Hz") OPTION("4", "Write") OPTION("5", "5") OPTION("6", "6")
                 OPTION("7", "7") OPTION("8", "mem, cpu") OPTION("9", "mem") OPTION("10", "10")
                     OPTION("11", "11") OPTION("12", "a,b") OPTION("13", "13"));
    assert_string_equal(
        out.flags.at,
        "--storage-limit=300MB --sys-hardware-mem=on --sys-hardware-mem-freq=50 "
        "--llc-profiling=write --sys-io-profiling=on --sys-io-sampling-freq=5 "
        "--sys-interconnection-profiling=on --sys-interconnection-freq=6 --dvpp-profiling=on "
        "--dvpp-freq=7 --host-sys=cpu,mem --host-sys-usage=mem --host-sys-usage-freq=10 "
        "--sys-lp=on --sys-lp-freq=11 --sys-mem-serviceflow=a,b --sys-cpu-profiling=on "
        "--sys-cpu-freq=13 --ai-core=on --aic-mode=sample-based --aic-metrics=L2Cache "
        "--aic-freq=9 --aicpu=on\n");
    assert_contains(out.code.at, "aclprofSetConfig(ACL_PROF_STORAGE_LIMIT, \"300MB\", 5);");
    assert_contains(out.code.at, "aclprofSetConfig(ACL_PROF_HOST_SYS, \"cpu,mem\", 7);");
    assert_contains(out.code.at, "--aicpu=on */");
    free(out.flags.at);
    free(out.code.at);
}

static void text_stays_text_in_the_shell_and_in_c(void **state)
{
    (void)state;
    emitted out = emit("<option name='12'>it's $A `b`;&#10;\"?\?/\\%s\xc3\xa9"
                       "7</option>");
    assert_string_equal(out.flags.at, "--sys-mem-serviceflow='it'\\''s $A `b`;\n\"?\?/\\%s\xc3\xa9"
                                      "7'\n");
    assert_contains(out.code.at, "\"it's $A `b`;\\012\\\"\\?\\?/\\\\%s\\303\\2517\", 23);");
    free(out.flags.at);
    free(out.code.at);
}

static void an_option_without_a_flag_is_not_dropped_silently(void **state)
{
    (void)state;
    bl_collection plan = load("", OPTION("SCALE", "x"));
    bl_text out = {0};
    bl_error error;
    assert_int_equal(bl_collection_emit_msprof(&plan, &out, &error), BL_BAD_INPUT);
    assert_contains(error.message, "ACL_PROF_SCALE has no documented msprof flag");
    assert_int_equal(bl_collection_emit_c(&plan, &out), BL_OK);
    assert_contains(out.at, "(ACL_PROF_SCALE, \"x\", 1)");
    free(out.at);
    bl_collection_free(&plan);
}

static void the_example_breaks_no_rule(void **state)
{
    (void)state;
    bl_collection plan;
    bl_error error;
    bl_text out = {0};
    assert_int_equal(bl_collection_load(source_path("experiments/collection.xml"), &plan, &error),
                     BL_OK);
    assert_int_equal(plan.remarks.count, 0);
    assert_int_equal(bl_collection_describe(&plan, &out), BL_OK);
    assert_contains(out.at, "ACL_PROF_SYS_IO_FREQ (5): 100 Hz\n");
    free(out.at);
    bl_collection_free(&plan);
}

static void missing_data_names_its_option(void **state)
{
    (void)state;
    assert_contains(bl_collection_advice("utilization"), "--aic-mode=sample-based");
    assert_contains(bl_collection_advice("workload"), "--aic-mode=task-based");
    assert_contains(bl_collection_advice("system"), "ACL_PROF_SYS_HARDWARE_MEM_FREQ");
    assert_contains(bl_collection_advice("queues"), "--aicpu=on");
    assert_null(bl_collection_advice("findings"));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_range_holds_at_both_ends),
        cmocka_unit_test(a_rate_without_a_published_range_must_be_positive),
        cmocka_unit_test(each_product_lacks_only_its_own_options),
        cmocka_unit_test(options_need_each_other),
        cmocka_unit_test(caveats_of_the_memory_rate),
        cmocka_unit_test(mistakes_are_named_with_their_line),
        cmocka_unit_test(a_file_that_is_no_plan_is_refused),
        cmocka_unit_test(every_option_is_emitted_in_the_vendors_form),
        cmocka_unit_test(text_stays_text_in_the_shell_and_in_c),
        cmocka_unit_test(an_option_without_a_flag_is_not_dropped_silently),
        cmocka_unit_test(the_example_breaks_no_rule),
        cmocka_unit_test(missing_data_names_its_option),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
