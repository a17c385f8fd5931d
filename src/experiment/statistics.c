#include "experiment/statistics.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <math.h>

static void t95(sqlite3_context *context, int count, sqlite3_value **arguments)
{
    (void)count;
    double freedom = sqlite3_value_double(arguments[0]);
    if (freedom >= 0.999)
        sqlite3_result_double(context, gsl_cdf_tdist_Qinv(0.025, fmin(freedom, 1e6)));
}

void bl_add_statistics(bl_store *store)
{
    gsl_set_error_handler_off(); /* its default aborts */
    if (sqlite3_create_function(store->db, "t95", 1, SQLITE_UTF8 | SQLITE_DETERMINISTIC, NULL, t95,
                                NULL, NULL) != SQLITE_OK)
        store->status = BL_NO_MEMORY;
}
