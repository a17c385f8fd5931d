/* One rank as a span table. */
#include "simulate/history.h"

void bl_write_span_table(bl_draft *out, const bl_history *history, int32_t rank)
{
    static const char *const calls[] = {
        [BL_DEED_ALL_REDUCE] = "all_reduce", "barrier", "send", "recv"};
    const bl_simulation *plan = history->plan;
    bl_draft_line(out,
                  "rank,host,stage,step,start_ns,end_ns,kind,name,group,peer,instructions,cycles");
    BL_EACH(const bl_deed, deed, history->ranks[rank].deeds) {
        bl_ns clock = history->ranks[rank].clock;
        bl_draft_print(out, "%d,node%03d,%d,%d,%lld,%lld,", rank, rank / plan->ranks_per_host,
                       bl_simulated_stage(plan, rank), deed->iteration ? deed->iteration : -1,
                       (long long)deed->begin + clock, (long long)deed->end + clock);
        if (deed->kind == BL_DEED_INPUT)
            bl_draft_line(out, "input,get_batch,,,,");
        else if (deed->kind == BL_DEED_WORK)
            bl_draft_print(out, "%s,work %d,,,%.0f,%.0f\n", bl_phase_name(deed->phase), deed->place,
                           deed->work.instructions, deed->work.cycles);
        else if (deed->kind <= BL_DEED_BARRIER)
            bl_draft_print(out, "collective,%s,group %d,,,\n", calls[deed->kind],
                           deed->call.peer + 1);
        else
            bl_draft_print(out, "%s,%s,,%d,,\n", calls[deed->kind], calls[deed->kind],
                           deed->call.peer);
    }
}
