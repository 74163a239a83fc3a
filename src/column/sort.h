/* Stable sorting of rows by a number each. */
#pragma once

#include "base/buf.h"

typedef struct {
    uint64_t *keys;
    uint32_t *numbers;
} rh_keyed_rows;

typedef struct {
    uint64_t lowest;
    unsigned bits; /* that any key less the lowest needs; at least one */
} rh_key_range;

rh_key_range rh_range_of(const uint64_t *keys, size_t count);

/* `spare` is scratch for as many rows. False if they were in order already. */
bool rh_sort_rows(rh_keyed_rows rows, rh_keyed_rows spare, size_t count);
