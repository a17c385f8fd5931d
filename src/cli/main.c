#include "cli/cli.h"

int main(int count, char **words)
{
    handle_signals();
    return run_program(count, words, NULL);
}
