/* What the commands share. A command parses its options, calls the library and prints. */
#ifndef BL_CLI_CLI_H
#define BL_CLI_CLI_H

#include <getopt.h>

#include "model/run.h"
#include "report/table.h"

typedef struct {
    int count;
    char **words; /* words[0] is the command's name */
    bl_error error;
    int exit_status; /* when the command returns BL_OK */
} invocation;

typedef struct {
    const char *name, *summary;
    const char *help;        /* usage, options and examples */
    void (*more_help)(void); /* may be NULL */
    bl_status (*run)(invocation *call);
} command;

extern const command analyze_command, show_command, cluster_command, align_command;

/* Takes one option: its `val` and its argument, which is NULL for a flag. */
typedef bl_status option_handler(void *context, int option, const char *value, bl_error *error);

/* Handles the options, where a `val` that is a letter is also the short form, and leaves the other
 * words in call->words from 0. */
BL_MUST_CHECK bl_status parse_options(invocation *call, const struct option *options,
                                      option_handler *handle, void *context);

/* BL_BAD_USAGE unless `fewest` to `most` words are left; `what` names them. */
BL_MUST_CHECK bl_status expect_words(invocation *call, int fewest, int most, const char *what);

/* Each fails with BL_BAD_USAGE and a message that names the option. */
BL_MUST_CHECK bl_status parse_whole(const char *option, const char *text, int64_t least,
                                    int64_t most, int64_t *value, bl_error *error);
BL_MUST_CHECK bl_status parse_size(const char *option, const char *text, size_t least,
                                   size_t *value, bl_error *error);
BL_MUST_CHECK bl_status parse_threads(const char *text, int *threads, bl_error *error);
BL_MUST_CHECK bl_status parse_positive(const char *option, const char *text, double *value,
                                       bl_error *error);
/* "3%" or 0.03; a bare number of 1 or more is a percentage. */
BL_MUST_CHECK bl_status parse_share(const char *option, const char *text, double *value,
                                    bl_error *error);
/* `choices` ends with NULL. */
BL_MUST_CHECK bl_status parse_choice(const char *option, const char *text,
                                     const char *const *choices, int *choice, bl_error *error);

/* The options that select rows, for a table of struct option, and their handler. */
enum {
    OPTION_RANK = 1000,
    OPTION_ITERATION,
    OPTION_MODEL,
    OPTION_SORT,
    OPTION_TOP
};

#define SELECTION_OPTIONS                                                                          \
    {"rank", required_argument, NULL, OPTION_RANK},                                                \
        {"iteration", required_argument, NULL, OPTION_ITERATION},                                  \
        {"model", required_argument, NULL, OPTION_MODEL},                                          \
        {"sort", required_argument, NULL, OPTION_SORT},                                            \
    {                                                                                              \
        "top", required_argument, NULL, OPTION_TOP                                                 \
    }

BL_MUST_CHECK bl_status parse_selection(bl_selection *selection, int option, const char *value,
                                        bl_error *error);

extern const bl_sink standard_output;

/* Prints and frees it. */
BL_MUST_CHECK bl_status print_text(bl_text *text);

/* One line on standard error, after the program's name. */
void print_message(const char *format, ...) BL_PRINTF(1);

/* The first of a run's notes and warnings. */
void print_notices(const bl_run *run);

/* A bl_progress that draws a bar on a terminal, until the next message or clear_progress. */
void show_progress(void *context, const char *stage, uint64_t done, uint64_t total);
void clear_progress(void);

#endif
