#include "model/settings.h"

bl_cluster_settings bl_cluster_settings_default(void)
{
    return (bl_cluster_settings){.min_duration = BL_UNKNOWN, .normalize = true};
}

void bl_cluster_settings_free(bl_cluster_settings *settings)
{
    free(settings->features.at);
    free(settings->reported.at);
    free(settings->plots.at);
    bl_names_free(settings->names);
    *settings = bl_cluster_settings_default();
}
