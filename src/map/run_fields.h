/* The fields of a run of records, laid out by column. */
#pragma once

#include "map/mapping.h"

/* One longer than needed, or a row's fields would compete for a few sets of the cache. */
typedef const rh_node *rh_field_column[RH_RUN_RECORDS + 1];
typedef rh_time rh_time_column[RH_RUN_RECORDS];

struct rh_run_table {
    rh_field_column *fields; /* one for each of the plan's `read` cells */
    rh_time_column *times;   /* and for each of its timed cells */
    size_t field_room, time_room;
    rh_buf loose; /* of rh_loose_field, for the rows in turn */
    uint32_t loose_ends[RH_RUN_RECORDS];
};

/* Fills lane->run, up to the first record that fills no column or repeats a wanted key. Gives how
 * many came before that. */
size_t rh_run_find_fields(rh_mapper *mapper, rh_lane *lane, const rh_record *records, size_t count);
