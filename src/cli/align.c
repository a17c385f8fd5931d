#include <omp.h>
#include <stdio.h>

#include "algorithms/align.h"
#include "cli/cli.h"
#include "read/sequences.h"

static bl_status take_option(void *context, int option, const char *value, bl_error *error)
{
    (void)option;
    return bl_value_threads("--threads", value, context, error);
}

static bl_status align(const bl_sequence_file *file, const bl_align_options *options,
                       uint32_t *positions)
{
    bl_sequences sequences = {file->symbols.at, file->starts.at, file->starts.count - 1,
                              file->alphabet, NULL};
    size_t width = 0;
    double score = 0;
    BL_NEED(bl_align(&sequences, options, positions, &width) &&
            bl_sequence_score(&sequences, positions, NULL, &score));
    bl_text text = {0};
    bl_write_sequences(file, positions, width, &text);
    BL_TRY(print_text(&text));
    fflush(stdout);
    fprintf(stderr, "score %.5f\n", score);
    return BL_OK;
}

static bl_status run(invocation *call)
{
    static const struct option options[] = {{"threads", required_argument, NULL, 256}, {0}};
    bl_align_options aligning = {.threads = omp_get_max_threads()};
    BL_TRY(parse_options(call, options, take_option, &aligning.threads));
    BL_TRY(expect_words(call, 1, 1, "a file of sequences"));
    bl_sequence_file file = {0};
    BL_TRY(bl_read_sequences(call->words[0], &file, &call->error));
    uint32_t *positions = calloc(file.symbols.count, sizeof *positions);
    bl_status status = positions ? align(&file, &aligning, positions) : BL_NO_MEMORY;
    free(positions);
    bl_sequence_file_free(&file);
    return status;
}

const command align_command = {"align", "align cluster sequences and score them",
                               "Usage: burstline align FILE.seq [--threads N]\n\n"
                               "Aligns the rows of a sequence file and prints them in the same "
                               "format, with '-' for gaps. Each\n"
                               "row is a title line that begins with '>', then numbers between "
                               "commas, or letters. The Cluster\n"
                               "Sequence Score goes to standard error; with no durations, each "
                               "cluster weighs by its count.\n\n"
                               "Example:\n"
                               "  burstline align run.seq > aligned.seq\n",
                               NULL, run};
