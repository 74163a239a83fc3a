/* Stable sorting of rows by a number each. */
#pragma once

#include "column/frozen.h"

typedef struct {
    uint64_t *keys;
    rh_place *places;
} rh_keyed_rows;

/* `spare` is scratch for as many rows. False if they were in order already. */
bool rh_sort_rows(rh_keyed_rows rows, rh_keyed_rows spare, size_t count);
