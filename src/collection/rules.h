/* The vendor's ranges, dependencies, product limits and caveats. */
#ifndef BL_COLLECTION_RULES_H
#define BL_COLLECTION_RULES_H

#include "collection/collection.h"

/* "Atlas A2" and so on. */
const char *bl_product_name(bl_product product);

/* Adds a remark on a line of the plan's file. */
BL_MUST_CHECK bl_status bl_add_remark(bl_collection *plan, bl_remark_level level, long line,
                                      const char *format, ...) BL_PRINTF(4);

/* Adds a remark for each rule that the plan breaks. */
BL_MUST_CHECK bl_status bl_check_rules(bl_collection *plan);

#endif
