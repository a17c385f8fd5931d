/* A table of points: one to a row, with 1 to BL_MAX_DIMENSIONS columns. */
#ifndef BL_READ_POINTS_H
#define BL_READ_POINTS_H

#include "base/error.h"
#include "base/vector.h"

typedef struct {
    BL_VECTOR(double) coordinates; /* finite; one point after another */
    size_t count;
    size_t dimensions;
} bl_point_table;

/* Reads a file, plain or gzip, with commas, semicolons, tabs or spaces between the numbers. Titles,
 * a header, rows that begin with '#' and a first column that the header leaves unnamed (the row
 * numbers of pandas and R) are passed over. On success there is at least one point, and
 * free(table->coordinates.at) releases the table; a failure leaves it empty. */
BL_MUST_CHECK bl_status bl_read_points(const char *path, bl_point_table *table, bl_error *error);

#endif
