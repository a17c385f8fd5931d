#include <inttypes.h>
#include <string.h>

#include "base/text.h"
#include "read/json/events.h"
#include "tests/support/support.h"

static bl_status list_event(void *context, const bl_json_event *event)
{
    bl_text_add(context, "%c|%s|%s|%s|%s", event->phase ? event->phase : '-', event->name,
                event->category, event->pid, event->tid);
    if (event->time != BL_UNKNOWN)
        bl_text_add(context, "|%" PRId64, event->time);
    if (event->duration != BL_UNKNOWN)
        bl_text_add(context, "+%" PRId64, event->duration);
    for (size_t i = 0; i < event->arg_count; i++)
        bl_text_add(context, "|%s=%s", event->args[i].key, event->args[i].value);
    bl_text_add(context, ";");
    return BL_OK;
}

static bl_status list_member(void *context, const bl_json_member *member)
{
    bl_text_add(context, "%s=%s;", member->key, member->value);
    return BL_OK;
}

/* Returns the error, which lasts until the next call. */
static const char *check_wanted(const char *json, const char *const *wanted, bl_status status,
                                const char *listing)
{
    static bl_error error;
    bl_text seen = {0};
    bl_text_append(&seen, "", 0);
    bl_json_visitor visitor = {list_event, list_member, wanted, &seen};
    const char *path = write_text(scratch_folder(), "t.json", json);
    assert_int_equal(bl_json_read_events(path, &visitor, &error), status);
    assert_string_equal(seen.at, listing);
    free(seen.at);
    return error.message;
}

static const char *check(const char *json, bl_status status, const char *listing)
{
    return check_wanted(json, NULL, status, listing);
}

static void reads_both_outer_shapes(void **state)
{
    (void)state;
    check("\xef\xbb\xbf[{\"ph\":\"X\",\"name\":\"a\",\"pid\":1,\"tid\":\"stream 7\",\r\n"
          "\"ts\":\"1715000000000000.123\",\"dur\":2e1}, 5, [{}], {}]",
          BL_OK, "X|a||1|stream 7|1715000000000000123+20000;-||||;");
    check("{\"a\": {\"b\": [1, \"x\\\"\", null, true]}, \"traceEvents\": [{\"args\": {\"k\": [[1], "
          "{}], \"n\": null}, \"cat\": \"c\", \"other\": {\"name\": 1}}], \"z\": false}",
          BL_OK, "a={\"b\":[1,\"x\\\"\",null,true]};-||c|||k=[[1],{}]|n=;z=false;");
}

static void keeps_only_wanted_args(void **state)
{
    (void)state;
    check_wanted("[{\"args\": {\"ab\": 1, \"ac\": [2], \"abc\": 3, \"\": 4}}]",
                 (const char *const[]){"ab", NULL}, BL_OK, "-|||||ab=1;");
}

static void mends_what_kineto_writes(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\"a\": inf, \"b\": -nan, \"c\": N/A", "a=|b=|c="},
        {"\"a\": , \"b\": \"[]\", \"c\": ", "a=|b=[]|c="},
        {", \"a\": 1,, \"b\": [2,],", "a=1|b=[2]"},
        {"\"a\": \"x\x01\xff\ny\"", "a=x\x01\xff\ny"},
        {"\"a\": \"C:\\Users\\tom\", \"b\": \"x\\ty\"", "a=C:\\Users\\tom|b=x\ty"},
        {"\"a\": \"C:\\dir\\\", \"b\": 1", "a=C:\\dir\\|b=1"},
        {"\"a\": \"{\"k\": \"v\", \"l\": \"w\"}(1): f\", \"b\": 1",
         "a={\"k\": \"v\", \"l\": \"w\"}(1): f|b=1"},
        {"\"a\": \"5\" disk\",\"b\":\"c\"", "a=5\" disk|b=c"},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        char *json = bl_format("{\"m\":1,\"traceEvents\":[{\"ph\":\"i\"},{\"args\":{%s}},"
                               "{\"ph\":\"M\"}],\"n\":2}",
                               cases[i][0]);
        char *listing = bl_format("m=1;i||||;-|||||%s;M||||;n=2;", cases[i][1]);
        check(json, BL_OK, listing);
        free(json);
        free(listing);
    }
}

static void mends_across_chunks(void **state)
{
    (void)state;
    bl_text json = {0}, listing = {0};
    for (int i = 0; i < 20000; i++) {
        bl_text_add(&json, "%c{\"name\": \"f(\"%d\")\", \"args\": {\"x\": inf}}", i ? ',' : '[', i);
        bl_text_add(&listing, "-|f(\"%d\")||||x=;", i);
    }
    bl_text_add(&json, "]");
    check(json.at, BL_OK, listing.at);
    free(json.at);
    free(listing.at);
}

static void names_the_place_of_damage(void **state)
{
    (void)state;
    assert_contains(check("[{\"ph\":\"X\"},{\"ph\":\"X\",\"na", BL_DAMAGED, "X||||;"),
                    "t.json: the JSON breaks off after 25 bytes and 1 events");
    assert_contains(check("[{\"ph\":\"X\",\"a\":inf},\n{\"ph\":\"X", BL_DAMAGED, "X||||;"),
                    "breaks off");
    assert_contains(check("[{\"ph\":\"X\"},\n\n{\"ts\": 12 oops}]", BL_DAMAGED, "X||||;"),
                    "t.json:3: invalid JSON after 1 events");
    assert_contains(check("{\"kind\": 1}", BL_NOT_A_TRACE, "kind=1;"), "no trace events");
    check("{\"a\": 1}\n{\"a\": 2}\n", BL_NOT_A_TRACE, "a=1;");
}

static void refuses_what_passes_a_limit(void **state)
{
    (void)state;
    size_t size = (size_t)17 << 20;
    char *json = calloc(size + 1, 1);
    assert_non_null(json);
    memset(json, '[', 1000);
    assert_contains(check(json, BL_BAD_INPUT, ""), "nests over 100 levels");
    memset(json + 1, 'x', size - 1);
    json[1] = '"';
    assert_contains(check(json, BL_BAD_INPUT, ""), "over 16 MiB");
    free(json);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(reads_both_outer_shapes),   cmocka_unit_test(keeps_only_wanted_args),
        cmocka_unit_test(mends_what_kineto_writes),  cmocka_unit_test(mends_across_chunks),
        cmocka_unit_test(names_the_place_of_damage), cmocka_unit_test(refuses_what_passes_a_limit),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
