/* The ClickHouse type for what a sample saw of a field, with room for what it did not see. */
#pragma once

#include "job/infer/sample.h"

/* To be freed. `records` is the size of the sample. */
char *rh_infer_type(const rh_field_seen *field, uint64_t records);
/* Whether nine in ten of its values are instants: time text, or epochs under a telling name. */
bool rh_infer_holds_time(const rh_field_seen *field);
