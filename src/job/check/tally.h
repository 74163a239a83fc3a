/* A dry run's result while it is being gathered. */
#pragma once

#include "base/arena.h"
#include "base/dict.h"
#include "map/explain.h"

#include <rowhaul/check.h>

typedef struct {
    rh_check_result result; /* first, as rh_check_free finds the rest through it */
    rh_dict table_names;
    rh_arena text;
} rh_check_tally;

/* Added if it is new; lasts until the next is. */
rh_check_table *rh_check_tally_table(rh_check_tally *tally, const rh_table *table);
/* Counts a record as `weight` records like it. */
void rh_check_tally_add(rh_check_tally *tally, const rh_explanation *explanation, const char *file,
                        uint64_t line, uint64_t weight);
/* Adds a sentence to the table's caveat, once. */
void rh_check_tally_caveat(rh_check_tally *tally, const rh_table *table, const char *sentence);
