/* Inputs that once broke a parser. Each file's name begins with its target and a dash. */
#include <glob.h>
#include <stdio.h>
#include <string.h>

#include "base/text.h"
#include "tests/fuzz/targets.h"
#include "tests/support/support.h"

static void what_the_fuzzer_found_holds(void **state)
{
    (void)state;
    static char bundle[1 << 16];
    glob_t found;
    assert_int_equal(glob(source_path("tests/fuzz/found/*"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        char target[32];
        assert_int_equal(sscanf(bl_base_name(found.gl_pathv[i]), "%31[^-]", target), 1);
        FILE *file = fopen(found.gl_pathv[i], "rb");
        assert_non_null(file);
        size_t length = fread(bundle, 1, sizeof bundle, file);
        fclose(file);
        print_message("%s\n", found.gl_pathv[i]);
        assert_true(fuzz_target_holds(target, bundle, length));
    }
    globfree(&found);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(what_the_fuzzer_found_holds)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
