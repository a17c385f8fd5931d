/* The traffic between ranks, and which links are slow. */
#ifndef BL_ANALYSIS_METRICS_LINKS_H
#define BL_ANALYSIS_METRICS_LINKS_H

#include "model/run.h"

typedef struct {
    bl_link link;     /* its time is unknown where only messages were recorded */
    double bandwidth; /* GB/s, or NaN */
    double usual;     /* that of like links with like traffic; NaN when it cannot be judged */
    bool slow;
} bl_link_total;

typedef BL_VECTOR(bl_link_total) bl_link_totals;

/* Fills an empty vector, by source, destination and type. */
BL_MUST_CHECK bl_status bl_sum_links(const bl_run *run, bl_link_totals *links);

#endif
