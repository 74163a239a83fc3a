/* A value to the bytes of a type of fixed width. None gives a different value than it was given. */
#pragma once

#include "column/store.h"

rh_scalar_reader rh_read_integer, rh_read_decimal, rh_read_float, rh_read_bool;
rh_scalar_reader rh_read_fixed_string, rh_read_enum, rh_read_uuid, rh_read_ipv4, rh_read_ipv6;
rh_scalar_reader rh_read_time;

/* As rh_column_add_times. */
size_t rh_store_add_times(rh_store *store, const rh_time *times, size_t count);
/* The instant in a DateTime or DateTime64, or a date's midnight in UTC. */
rh_time rh_time_decode(const rh_type *type, const char *bytes);
