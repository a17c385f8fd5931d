#include "read/points.h"
#include "read/sequences.h"
#include "tests/support/support.h"

static void points_as_people_save_them(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "1.5,2\n-3,4e2\n",
        "\xef\xbb\xbfx,y\r\n1.5,2\r\n\r\n-3,400",
        "Run 7 of 9\n\nx;y\n1,5;2\n-3;400\n",
        "# made by hand\n 1.5   2\n-3 400\n",
        "1.5\t2\n-3\t400\n",
        ",x,y\n0,1.5,2\n1,-3,400\n",
        "\"1.5\",\"2\",\n\"-3\",\"400\",\n",
    };
    for (size_t i = 0; i < BL_COUNT_OF(texts); i++) {
        const char *path = write_text(scratch_folder(), i % 2 ? "p.csv" : "p.csv.gz", texts[i]);
        bl_point_table table;
        bl_error error;
        assert_int_equal(bl_read_points(path, &table, &error), BL_OK);
        assert_int_equal(table.count, 2);
        assert_int_equal(table.dimensions, 2);
        assert_memory_equal(table.coordinates.at, ((double[]){1.5, 2, -3, 400}),
                            4 * sizeof(double));
        free(table.coordinates.at);
    }
}

static void numbers_are_rounded_as_by_strtod(void **state)
{
    (void)state;
    bl_text text = {0};
    uint64_t seed = 1;
    bl_text_add(&text, "9007199254740993\n18446744073709551615\n0.00000000000000000001\n-.5\n");
    for (int i = 0; i < 100000; i++)
        bl_text_add(&text, "%.*f\n", i % 21, random_normal(&seed) * (i % 3 ? 1 : 1000));
    bl_point_table table;
    bl_error error;
    const char *path = write_text(scratch_folder(), "p.csv", text.at);
    assert_int_equal(bl_read_points(path, &table, &error), BL_OK);
    assert_int_equal(table.count, 100004);
    char *next = text.at;
    BL_EACH(const double, value, table.coordinates)
        assert_true(*value == strtod(next, &next));
    free(table.coordinates.at);
    free(text.at);
}

static void bad_points_name_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"x,y\n", "holds no points"},
        {"1,2\n3\n", "p.csv:2: has 1 columns"},
        {"1,2\n3,x\n", "p.csv:2: column 2 reads \"x\""},
        {"nan,nan\n1,2\n", "p.csv:1: column 1"},
        {"1,2\n#DIV/0!,2\n", "p.csv:2: column 1"},
        {"1,,3\n", "p.csv:1: column 2"},
        {"1,1e999\n", "finite"},
        {"1,2,3,4,5,6,7,8,9\n", "1 to 8 columns"},
        {"1 2 3 4 5 6 7 8 9 10 11 12\n", "1 to 8 columns"},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_point_table table;
        bl_error error;
        const char *path = write_text(scratch_folder(), "p.csv", cases[i][0]);
        assert_int_equal(bl_read_points(path, &table, &error), BL_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
        assert_null(table.coordinates.at);
    }
}

static void sequences_are_written_as_they_were_spelt(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {">Thread_1.1\n1,0,-,9\n>Thread_2.1\n-,1,9\n", ">Thread_1.1\n1,0,9\n>Thread_2.1\n1,-,9\n"},
        {">a b\r\naZ\r\n-K\r\n\r\n>c\r\nAK", ">a b\nAZK\n>c\nA-K\n"},
        {"1 0 9\n1 9\n", "1,0,9\n1,-,9\n"},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_sequence_file file;
        bl_error error;
        const char *path = write_text(scratch_folder(), "a.seq", cases[i][0]);
        assert_int_equal(bl_read_sequences(path, &file, &error), BL_OK);
        assert_int_equal(file.titles.count, 2);
        assert_int_equal(file.starts.at[1], 3);
        assert_int_equal(file.starts.at[2], 5);
        assert_int_equal(file.symbols.at[1], 0);
        assert_int_equal(file.alphabet, file.letters ? 11 : 10);
        bl_text text = {0};
        bl_write_sequences(&file, (uint32_t[]){0, 1, 2, 0, 2}, 3, &text);
        assert_string_equal(text.at, cases[i][1]);
        free(text.at);
        bl_sequence_file_free(&file);
    }
    assert_int_equal(bl_sequence_letter(0), 'Z');
    assert_int_equal(bl_sequence_letter(21), 'Y');
    assert_int_equal(bl_sequence_letter(23), 'X');
}

static void bad_sequences_name_their_place(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {">a\n--\n", "holds no sequences"},     {">a\n1,2\n>b\nAB\n", "a.seq:4: mixes"},
        {">a\n1,-2\n", "a.seq:2: character 3"}, {">a\n1.5\n", "character 2"},
        {">a\n12121212\n", "put commas"},       {"Title\n>a\nAB\n", "a.seq:2: text stands above"},
    };
    for (size_t i = 0; i < BL_COUNT_OF(cases); i++) {
        bl_sequence_file file;
        bl_error error;
        const char *path = write_text(scratch_folder(), "a.seq", cases[i][0]);
        assert_int_equal(bl_read_sequences(path, &file, &error), BL_BAD_INPUT);
        assert_contains(error.message, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(points_as_people_save_them),
        cmocka_unit_test(numbers_are_rounded_as_by_strtod),
        cmocka_unit_test(bad_points_name_their_place),
        cmocka_unit_test(sequences_are_written_as_they_were_spelt),
        cmocka_unit_test(bad_sequences_name_their_place),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
