/* The values of a fixed or string layout, copied from several stores in a chosen order. The stores
 * are read in turn and each value is dealt to its position, as they have long left the cache. */
#pragma once

#include "column/frozen.h"

typedef struct {
    struct rh_store **stores;
    size_t store_count;
    const uint32_t *positions; /* of each row, counted through the stores */
    size_t rows;
    char *scratch; /* of rh_gather_scratch_bytes, aligned and padded; gathers may take turns with it
                    */
} rh_gather;

size_t rh_gather_scratch_bytes(const rh_gather *gather);
/* The values of some rows from *row on, which it moves past them. They lie in the scratch, or are
 * appended to `out`. */
rh_str rh_gather_some(const rh_gather *gather, size_t *row, rh_buf *out);
