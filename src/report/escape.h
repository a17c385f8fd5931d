/* Text from a trace stays text wherever it goes. Each function appends to `out`, and makes control
 * characters and bytes that are not UTF-8 harmless. */
#ifndef BL_REPORT_ESCAPE_H
#define BL_REPORT_ESCAPE_H

#include "base/text.h"

/* For a terminal. */
void bl_escape_plain(bl_text *out, const char *text);

/* One field, with an apostrophe before what a spreadsheet would take for a formula. */
void bl_escape_csv(bl_text *out, const char *text);

/* A string with its quotes; safe within an HTML script element too. */
void bl_escape_json(bl_text *out, const char *text);

/* A string in single quotes, within which gnuplot expands nothing. */
void bl_escape_gnuplot(bl_text *out, const char *text);

/* The content of an element; line ends stay. */
void bl_escape_html(bl_text *out, const char *text);

void bl_escape_markdown(bl_text *out, const char *text);
void bl_escape_latex(bl_text *out, const char *text);

/* How many columns of a terminal it fills. */
size_t bl_text_width(const char *text);

#endif
