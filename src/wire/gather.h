/* The values of a fixed or string layout, copied from several stores in a chosen order. The stores
 * are read in turn and each value is dealt to its position, as they have long left the cache. */
#pragma once

#include "base/slices.h"
#include "column/frozen.h"

typedef struct {
    struct rh_store **stores;
    size_t store_count;
    const uint32_t *positions; /* of each row, counted through the stores */
    size_t rows;
} rh_gather;

/* Appends more of the values; `progress->done` counts their rows. */
void rh_gather_some(const rh_gather *gather, rh_slice_progress *progress, rh_buf *out);
