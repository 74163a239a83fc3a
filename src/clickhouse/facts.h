#pragma once

#include "clickhouse/describe.h"

/* Sets `facts` in each of its tables, at the cost of one query at most. */
RH_MUST_USE rh_status rh_facts_fill(rh_asker *asker, const rh_description *description,
                                    rh_err *err);
/* These two give what rh_facts_fill would. */
bool rh_is_atomic(const rh_described *described);
uint64_t rh_definition_hash(const rh_described *described);
/* Adds the window and the table's order_need. That takes queries only for a table with views,
 * shards or replicas. */
RH_MUST_USE rh_status rh_facts_follow(rh_asker *asker, rh_described *described, rh_err *err);
