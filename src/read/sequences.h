/* Files of cluster sequences, as ClusteringSuite writes them: for each row a title line that begins
 * with '>', then either numbers between commas or letters, with '-' for a gap. */
#ifndef BL_READ_SEQUENCES_H
#define BL_READ_SEQUENCES_H

#include <stdint.h>

#include "base/text.h"
#include "base/vector.h"

#define BL_SYMBOL_LIMIT 1000000 /* cluster numbers are below this */

/* Zeroed is empty. */
typedef struct {
    BL_VECTOR(char *) titles;    /* one for each row, without '>'; NULL in a file without titles */
    BL_VECTOR(size_t) starts;    /* row r is [starts[r], starts[r + 1]) */
    BL_VECTOR(uint32_t) symbols; /* cluster numbers, row after row, less the gaps */
    size_t alphabet;             /* the largest symbol plus one */
    bool letters;                /* the rows are spelt in letters */
} bl_sequence_file;

/* Reads a file, plain or gzip. As in FASTA, a row may run over several lines; without titles each
 * line is a row. On success there is at least one symbol; a failure leaves `file` empty. */
BL_MUST_CHECK bl_status bl_read_sequences(const char *path, bl_sequence_file *file,
                                          bl_error *error);

/* Frees the titles too. */
void bl_sequence_file_free(bl_sequence_file *file);

/* ClusteringSuite's letter for a cluster: Z for noise, A to Y for 1 to 21, X for all higher. */
char bl_sequence_letter(uint32_t cluster);

/* Adds the rows to `text` in the file's own spelling, each `width` columns wide, with symbols[i] in
 * column positions[i]. Positions ascend within a row. Check text->failed afterwards. */
void bl_write_sequences(const bl_sequence_file *file, const uint32_t *positions, size_t width,
                        bl_text *text);

#endif
