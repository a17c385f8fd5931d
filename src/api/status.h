#ifndef BL_API_STATUS_H
#define BL_API_STATUS_H

#include "base/error.h"
#include "burstline.h"

/* Also gives `error` a message where the status has none of its own. */
static inline burstline_status bl_public_status(bl_status status, bl_error *error)
{
    if (status == BL_NO_MEMORY)
        bl_error_set(error, "out of memory");
    return status == BL_OK          ? BURSTLINE_OK
           : status == BL_NO_MEMORY ? BURSTLINE_NO_MEMORY
           : status == BL_BAD_USAGE ? BURSTLINE_BAD_USAGE
           : status == BL_FAILED    ? BURSTLINE_FAILED
                                    : BURSTLINE_BAD_INPUT;
}

#endif
