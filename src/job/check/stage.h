/* The target as a load would find it once it had made its tables, with none of them made. */
#pragma once

#include "job/check/tally.h"
#include "job/create.h"
#include "job/target.h"

typedef struct {
    rh_server *server; /* NULL where the embedded folder does not exist yet */
    rh_schema_view view;
    rh_designs designs;
} rh_stage;

/* *stage must not move. Close it even on failure. */
RH_MUST_USE rh_status rh_stage_open(rh_stage *stage, const rh_settings *settings,
                                    const char *const *paths, size_t path_count, bool dead_letters,
                                    rh_err *err);
void rh_stage_close(rh_stage *stage);

/* Has the server judge this insert with no rows in it, which tries the grants and the sql: columns,
 * and notes in the tally what only rows would show. */
RH_MUST_USE rh_status rh_stage_rehearse(const rh_stage *stage, const rh_insert_form *form,
                                        rh_check_tally *tally, rh_err *err);
