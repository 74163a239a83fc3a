/* The units of work. A stretch is whole records of one file. A piece is a few MiB of stretches,
 * which one worker turns into blocks. A batch is a run of pieces with one load time and one commit.
 * A shipment is the blocks of a batch that go to the server as one insert. */
#pragma once

#include "job/run.h"
#include "journal/shipments.h"
#include "wire/wire.h"

/* A record's number is its piece's place in the batch, then its own in the piece. */
enum { RH_PIECE_SHIFT = 24, RH_MOST_PIECES = 255 };

typedef struct {
    rh_segment segment;
    rh_tracked *file;
    size_t text_at, text_length; /* in the piece's text */
    const rh_reject *fragment;   /* as in rh_cut */
    bool advances;               /* the commit moves the file on to `after` */
    rh_extent after;
    rh_buf pendings;    /* int64_t ids of those that it takes up */
    int64_t held_since; /* when its records first waited for a table, or 0 */
    bool counted;       /* this run's counters have seen its records before */

    /* What became of its records. The sets count from its first. */
    uint64_t rows, rejected, filtered, held;
    rh_set_writer filtered_set, held_set;
} rh_stretch;

/* Bytes in slabs. */
typedef struct {
    rh_str *slices;
    size_t count;
} rh_body;

/* It has either a body or, for Native, frozen columns. The rest is in its piece's arena. */
typedef struct {
    const rh_insert_form *form;
    rh_str partition, prologue;
    rh_str records; /* a packed set */
    rh_body body;
    rh_block frozen;
    uint64_t rows, bytes, hash; /* before compression */
    uint64_t defaulted;         /* as in rh_filled_block */
    uint32_t piece, index;
    bool apart; /* its records are those that the batch sets apart */
} rh_built_block;

typedef struct {
    const char *reason, *table, *example;
    uint64_t count;
} rh_reject_tally;

typedef struct rh_batch rh_batch;

typedef struct rh_piece {
    rh_batch *batch;
    uint32_t index;
    rh_buf text;
    size_t capacity; /* how much text it should get */
    rh_stretch *stretches;
    size_t stretch_count;

    rh_built_block *blocks;
    size_t block_count;
    size_t output_bytes, frozen_bytes; /* the second are part of the first */
    size_t partition_count;            /* of all tables */
    size_t most_stores;                /* in one block: columns, their parts and JSON paths */
    rh_buf rejects;                    /* entries for the rejects file */
    rh_buf last_mismatch; /* the last of them that is for a value its column cannot hold */
    rh_reject_tally *tallies;
    size_t tally_count;
    rh_counters counters;
    rh_arena arena;
    struct rh_piece *next;
} rh_piece;

typedef struct {
    size_t slice;
    const rh_gather *gather;
} rh_gathered_slice;

typedef struct rh_shipment {
    rh_shipment_row row;
    rh_batch *batch;
    const rh_insert_form *form; /* NULL until a recovered one is rebuilt */
    rh_block *frozen;           /* until they are merged into the body */
    size_t frozen_count, frozen_bytes;
    rh_body body;
    /* Of a merged body. */
    rh_slabs slabs;
    rh_arena arena; /* for what is too large for a slab */
    rh_gathered_slice *gathered;
    size_t gathered_count;
    struct rh_shipment *next;
} rh_shipment;

struct rh_batch {
    rh_batch_row row;
    const rh_job *job;
    rh_view *view;
    rh_piece *pieces[RH_MOST_PIECES]; /* NULL where a derived batch has no records */
    uint32_t piece_count;
    bool retained;              /* its pieces keep their text */
    bool derived;               /* from another, whose text and numbers it borrows */
    bool recovered;             /* from the journal, with its numbers */
    const rh_reject *condemned; /* if not NULL, every record is rejected for this */

    rh_shipment *shipments;
    size_t shipment_count;
    rh_slabs slabs, frozen_slabs;
    atomic_size_t unmerged; /* shipments that have frozen blocks */
    atomic_size_t merged_bytes;
    atomic_bool lent; /* a body points into `frozen_slabs` */
    rh_arena arena;

    /* The pipeline's. */
    size_t held_bytes;
    size_t merging_bytes;                /* set aside for the merged copy of its frozen blocks */
    size_t partition_count, most_stores; /* the most in one piece */
    size_t unfinished;                   /* pieces, and then shipments */
    uint64_t first_byte;
    struct rh_batch *next;
};

/* With the newest view and a load time of its own. */
rh_batch *rh_batch_new(rh_run *run);
void rh_batch_free(rh_run *run, rh_batch *batch);
/* A new piece at this place. */
rh_piece *rh_batch_add_piece(rh_batch *batch, uint32_t index);

#define RH_EACH_PIECE(piece, batch)                                                                \
    for (rh_piece *const *at_ = (batch)->pieces, *(piece) = NULL;                                  \
         at_ < (batch)->pieces + (batch)->piece_count; at_++)                                      \
        if (((piece) = *at_))

#define RH_EACH_STRETCH(stretch, piece)                                                            \
    for (rh_stretch * (stretch) = (piece)->stretches;                                              \
         (stretch) && (stretch) < (piece)->stretches + (piece)->stretch_count; (stretch)++)

/* A batch, yet to be built, of these records of a retained one; with `records` NULL, of all. With
 * `once_only`, it leaves out files that can be read again. */
rh_batch *rh_batch_derive(rh_run *run, const rh_batch *parent, const rh_numbers *records,
                          bool once_only);

/* The stretch that holds this record. */
rh_stretch *rh_batch_stretch_of(const rh_batch *batch, uint32_t record);
