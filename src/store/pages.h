/* Fills the empty tables of a closed SQLite file by writing their b-tree pages, as
 * https://www.sqlite.org/fileformat2.html lays them out. Rows that only ever go to the end of a
 * table need no search and no balancing, which makes this several times faster than INSERT. */
#ifndef BL_STORE_PAGES_H
#define BL_STORE_PAGES_H

#include <stdint.h>

#include "base/vector.h"

#define BL_PAGE_SIZE 16384

typedef struct {
    uint32_t page;
    int64_t last_row;
} bl_child_page;

/* Zero all but `file` and `page_count`. The file has pages of BL_PAGE_SIZE without reserved bytes,
 * and no auto-vacuum. The first failure sticks. */
typedef struct {
    int file, fault; /* an errno */
    uint32_t page_count;
    /* Of the table at hand: */
    int64_t rows;
    BL_VECTOR(bl_child_page) children;
    size_t cell_count, content_start;
    unsigned char page[BL_PAGE_SIZE];
} bl_pages;

/* Appends a row, given in the record format. */
void bl_pages_add(bl_pages *pages, const unsigned char *record, size_t size);

/* Makes the rows so far the table whose root is that page. */
void bl_pages_end_table(bl_pages *pages, uint32_t root);

/* Writes the file's new size into its header, and frees. Returns 0 or an errno. */
int bl_pages_finish(bl_pages *pages);

/* Writes SQLite's variable-length integer, of a value below 2^56, and returns its length. */
static inline size_t bl_put_varint(unsigned char *out, uint64_t value)
{
    size_t length = 1;
    while (value >> (7 * length))
        length++;
    for (size_t i = 0; i < length; i++)
        out[i] =
            (unsigned char)((value >> (7 * (length - 1 - i)) & 0x7f) | (i + 1 < length ? 0x80 : 0));
    return length;
}

#endif
