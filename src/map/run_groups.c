/* Records that are routed come in no order of table. Taken one by one, each would find its table's
 * columns out of the cache; so many are routed first, and then each table gets its own as a run. */
#include "map/mapping.h"

enum { NO_RECORD = UINT16_MAX, LONGEST_PAUSE = 512 };

/* The records of a lane are a list through `next`, from lane->group.first. */
typedef struct {
    uint16_t next[RH_MOST_RECORDS];
    rh_lane *lanes[RH_MOST_RECORDS];
    size_t lane_count;
} groups;

/* A lane's rows keep their order, so its group ends before the first that must go by itself. */
static void join_group(groups *all, const rh_route *route, uint16_t record)
{
    rh_lane *lane = route->lane;
    rh_lane_group *group = &lane->group;
    if (!group->listed) {
        *group = (rh_lane_group){.listed = true, .first = NO_RECORD};
        all->lanes[all->lane_count++] = lane;
    }
    group->closed |= route->landed;
    if (group->closed)
        return;
    *(group->first == NO_RECORD ? &group->first : &all->next[group->last]) = record;
    group->last = record;
    all->next[record] = NO_RECORD;
}

static size_t add_group(rh_mapper *mapper, const groups *all, rh_lane *lane,
                        const rh_record *records, uint32_t first_number, bool *taken)
{
    size_t total = 0;
    for (uint16_t at = lane->group.first; at != NO_RECORD && rh_lane_takes_run(lane);) {
        rh_record own[RH_RUN_RECORDS];
        uint32_t numbers[RH_RUN_RECORDS];
        size_t count = 0;
        for (uint16_t next = at; next != NO_RECORD && count < RH_RUN_RECORDS;
             next = all->next[next]) {
            own[count] = records[next];
            numbers[count++] = first_number + next;
        }
        count = rh_block_room(mapper, lane->latest, own, count);
        const size_t added = rh_lane_add_run(mapper, lane, own, numbers, count);
        for (size_t i = 0; i < added; i++, at = all->next[at])
            taken[at] = true;
        total += added;
        if (added < count)
            break;
    }
    return total;
}

bool rh_mapper_wants_many(const rh_mapper *mapper)
{
    return !mapper->router->chosen && !mapper->pace.paused;
}

size_t rh_mapper_add_routed(rh_mapper *mapper, const rh_record *records, size_t count,
                            uint32_t first_number, bool *taken)
{
    memset(taken, 0, count);
    if (mapper->router->chosen || records->letter)
        return 0;
    if (mapper->pace.paused) {
        mapper->pace.paused--;
        return 0;
    }
    groups all = {0};
    for (size_t i = 0; i < count; i++) {
        rh_reject reject;
        rh_err err;
        const rh_mapped routed = rh_row_find_route(mapper, &records[i], &reject, &err);
        if (routed == RH_MAPPED_FAILURE)
            break;
        if (routed == RH_MAPPED_ROW && mapper->row.route->lane)
            join_group(&all, mapper->row.route, (uint16_t)i);
    }
    size_t added = 0;
    bool may_improve = false;
    for (size_t i = 0; i < all.lane_count; i++) {
        rh_lane *lane = all.lanes[i];
        may_improve |= lane->plan->takes_runs && !lane->group.closed && !lane->latest &&
                       !lane->block_keys.count;
        added += add_group(mapper, &all, lane, records, first_number, taken);
        lane->group.listed = false;
    }
    /* The records that are left are routed a second time. */
    rh_run_pace *pace = &mapper->pace;
    pace->paused = pace->pause =
        added > count / 4 || may_improve ? 0 : RH_MIN(pace->pause * 4 + 4, LONGEST_PAUSE);
    return added;
}
