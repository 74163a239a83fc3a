/* Blocks to the bytes of an insert: a prologue, then any number of blocks of the same columns. */
#pragma once

#include "wire/gather.h"

typedef struct {
    const char *name;  /* as FORMAT takes it */
    rh_pairs settings; /* that the server needs to read it exactly */
} rh_wire_dialect;

rh_wire_dialect rh_wire_dialect_of(rh_insert_format format, unsigned server_version);

/* Depends only on the block's column specs. May be empty. */
void rh_wire_write_prologue(const rh_block *block, rh_buf *out);
void rh_wire_write_block(const rh_block *block, rh_buf *out);

/* Where the bytes of a large block go as they are written. */
typedef struct {
    void (*take)(void *context, rh_buf *bytes); /* and empties the buffer */
    /* For bytes that lie in the blocks themselves: in one run, or else as `gather` picks them.
     * If NULL, those are copied too. */
    void (*borrow)(void *context, rh_str bytes, const rh_gather *gather);
    /* Aligned and padded memory that lasts as long as what was borrowed. */
    void *(*room)(void *context, size_t size);
    void *context;
} rh_drain;

/* Frozen blocks as one Native block, in the order of the key. */
void rh_wire_write_merged(const rh_block *blocks, size_t count, rh_sort_key key, rh_drain drain);
