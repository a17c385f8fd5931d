/* ClusteringSuite's cluster.xml; see docs/formats/cluster-xml.md. */
#ifndef BL_READ_CLUSTER_XML_H
#define BL_READ_CLUSTER_XML_H

#include "base/error.h"
#include "model/settings.h"

/* Overwrites `settings`, which must own nothing. After a failure it holds the defaults.
 * With all_plots, `plots` is empty. */
BL_MUST_CHECK bl_status bl_read_cluster_xml(const char *path, bl_cluster_settings *settings,
                                            bl_error *error);

#endif
