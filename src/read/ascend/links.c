/* The profiler numbers the ends of a link within its process group; the model wants ranks. */
#include <string.h>

#include "read/ascend/capture.h"

enum {
    HOST_RANKS = 8 /* the devices of a training server, each linked to all others */
};

static int32_t own_number(const bl_capture *capture)
{
    return capture->rank->id != BL_NONE ? capture->rank->id : capture->device;
}

/* Among the groups of unknown members in which this rank has its own number, the one that reaches
 * the highest number is taken for the whole job. */
static const bl_hccl_link *find_widest(const bl_capture *capture, int32_t own)
{
    const bl_hccl_link *widest = NULL;
    BL_EACH(const bl_hccl_link, next, capture->links)
        if (next->link.source == own && !bl_capture_group(capture, next->group) &&
            (!widest || next->link.destination > widest->link.destination))
            widest = next;
    return widest;
}

/* A group that reaches seven peers without leaving its host has the host's consecutive ranks. */
static bool fills_host(const bl_capture *capture, const bl_hccl_link *link)
{
    uint32_t peers = 1U << link->link.source % HOST_RANKS;
    BL_EACH(const bl_hccl_link, next, capture->links) {
        if (next->group != link->group)
            continue;
        if (next->link.source != link->link.source || next->link.source >= HOST_RANKS ||
            next->link.destination >= HOST_RANKS || strstr(next->link.type, "RDMA") ||
            strstr(next->link.type, "ROCE"))
            return false;
        peers |= 1U << next->link.destination;
    }
    return peers == (1U << HOST_RANKS) - 1;
}

/* Renumbers the ends of a link from its group to the whole job. False where that is unknown. */
static bool place_link(const bl_capture *capture, const bl_hccl_link *next,
                       const bl_hccl_link *widest, bl_link *link)
{
    const bl_hccl_group *group = bl_capture_group(capture, next->group);
    int32_t own = own_number(capture);
    if (capture->links_global)
        return true;
    if (group && (size_t)BL_MAX(link->source, link->destination) < group->members.count) {
        link->source = group->members.at[link->source];
        link->destination = group->members.at[link->destination];
        return true;
    }
    if (widest && next->group == widest->group && (link->source == own || link->destination == own))
        return true;
    if (own >= BL_RANK_LIMIT || own % HOST_RANKS != link->source || !fills_host(capture, next))
        return false;
    link->destination += own - link->source;
    link->source = own;
    return true;
}

bl_status bl_capture_settle_links(bl_capture *capture)
{
    bl_rank *rank = capture->rank;
    const bl_hccl_link *widest = find_widest(capture, own_number(capture));
    size_t unplaced = 0;
    BL_EACH(const bl_hccl_link, next, capture->links) {
        bl_link link = next->link;
        if (place_link(capture, next, widest, &link))
            BL_NEED(BL_PUSH(rank->links, link));
        else
            unplaced++;
    }
    if (unplaced == 0)
        return BL_OK;
    return bl_note(capture->reading,
                   "%s: %zu link%s left out, since no profiler_metadata.json gives the ranks of "
                   "their groups",
                   rank->origin, unplaced, unplaced == 1 ? " is" : "s are");
}
