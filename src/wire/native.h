/* Native writes a column in two passes over its tree: what describes it, then its values. */
#pragma once

#include "wire/formats.h"

typedef enum { RH_NATIVE_PREFIX, RH_NATIVE_VALUES } rh_native_pass;

/* What lasts of a merged block's sort, for the columns that are gathered later. */
typedef struct {
    uint32_t *positions; /* or NULL */
    char *scratch;
    size_t scratch_bytes;
} rh_native_order;

/* All the rows of some stores of one type, to be written as one. */
typedef struct {
    rh_store **stores;
    size_t store_count;
    /* Where each row, counted through the stores, is written; NULL for each in turn. */
    const uint32_t *positions;
    size_t rows;
    rh_native_pass pass;
    rh_buf *out;
    const rh_drain *drain;        /* or NULL */
    const rh_native_order *order; /* with a drain */
} rh_native_rows;

void rh_native_write(const rh_native_rows *rows);
/* The child of this number in each store. */
void rh_native_write_part(const rh_native_rows *rows, size_t part);
void rh_native_write_mixed(const rh_native_rows *rows);
void rh_native_write_object(const rh_native_rows *rows);
/* Lets go of what was written, if there is enough of it. */
void rh_native_drain(const rh_native_rows *rows);

typedef struct {
    uint32_t block, row;
} rh_place;

/* Where each row that is written comes from; to be freed. */
rh_place *rh_native_places(const rh_native_rows *rows);

static inline size_t rh_position(const uint32_t *positions, size_t row)
{
    return positions ? positions[row] : row;
}

static inline void rh_add_u64(rh_buf *out, uint64_t value)
{
    rh_buf_add(out, &value, sizeof value);
}

static inline char *rh_add_filled(rh_buf *out, int byte, size_t count)
{
    char *first = memset(rh_buf_reserve(out, count), byte, count);
    out->len += count;
    return first;
}
