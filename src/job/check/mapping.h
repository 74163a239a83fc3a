#pragma once

#include "job/create.h"

/* With routing, a --map or --exclude applies to the tables that have its column. RH_USAGE if none
 * has, among `designs` and the tables on `server`, which may be NULL. */
RH_MUST_USE rh_status rh_check_routed_mapping(const rh_settings *settings, rh_server *server,
                                              const rh_designs *designs, rh_err *err);
