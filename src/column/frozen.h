/* Blocks that are kept as columns, so that all those of an insert can be sent as one. The server
 * pays for every block that it must join, and for a sort unless the rows come in key order. */
#pragma once

#include "column/column.h"

typedef struct {
    /* Gives a copy that lasts, padded and aligned. Equal blocks make the same calls. */
    char *(*keep)(void *context, rh_str bytes);
    void *context;
    rh_arena *arena; /* for what is no value */
    size_t overhead; /* grows by the bytes put there */
    size_t stores;   /* and by one for each column or part of one; a JSON path counts as several */
} rh_freezer;

/* A copy that can only be written, as Native. */
rh_block rh_block_freeze(const rh_block *block, rh_freezer *freezer);

/* The columns of a sorting key, by their position in a block. */
typedef struct {
    const uint32_t *columns;
    size_t count;
} rh_sort_key;

bool rh_type_can_sort(const rh_type *type);
enum { RH_ORDER_SCRATCH_PER_ROW = 20 };

/* Sets the position at which each row, counted through the blocks, belongs; false if they are to
 * stay as they are. Equal keys keep their order. Only speed depends on this being the server's
 * order, so a slow key is not sorted by. */
bool rh_blocks_order(const rh_block *blocks, size_t count, rh_sort_key key, uint64_t *scratch,
                     uint32_t *positions);
