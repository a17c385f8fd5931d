/* libFuzzer's entry. FUZZ_TARGET names the target. */
#include <stdint.h>
#include <stdlib.h>

#include "tests/fuzz/targets.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    const char *target = getenv("FUZZ_TARGET");
    if (!target || !fuzz_target_holds(target, (const char *)bytes, length))
        abort();
    return 0;
}
