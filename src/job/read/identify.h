/* Which file of the journal a source is, by its content. Each of those is one source's in a run, so
 * that copies given together are all loaded. */
#pragma once

#include "job/read/cutter.h"
#include "job/read/standing.h"

enum { RH_MOST_ITEMS_AHEAD = 256 };

/* What the journal has for a run of items, read in one transaction. */
typedef struct {
    size_t first, count;
    rh_file_rows rows;
    size_t ends[RH_MOST_ITEMS_AHEAD]; /* of each item's rows */
} rh_items_ahead;

typedef struct {
    rh_run *run;
    rh_standings standings;
    int64_t last_file; /* later ones were made during this run, so are not what it reads */
    char *selection; /* ends each version: a hash of the settings that change what an item holds */
    rh_dict claimed; /* ids */
    /* So that many copies of one file are not each looked at for every other. */
    rh_dict contents;
    int64_t *passed;

    /* Of the current item. */
    size_t item;
    rh_buf version;
    rh_file_row *unchanged; /* the files it held when it last had this version; in `ahead` */
    size_t unchanged_count;
    rh_items_ahead ahead;

    /* Whole files by their path less a compression suffix. */
    rh_dict stems;
    rh_tracked **file_of_stem;
    rh_cutter twin;
} rh_identifier;

void rh_identifier_init(rh_identifier *identifier, rh_run *run);
void rh_identifier_close(rh_identifier *identifier);

/* Moves to this item of the listing. True if it is all loaded and need not be opened. */
bool rh_identify_item(rh_identifier *identifier, size_t item);

typedef enum {
    RH_SOURCE_NEW,
    RH_SOURCE_KNOWN, /* begins with file->read; the cutter is at the end of that, or before */
    RH_SOURCE_TWIN,  /* `file` holds all of it, and was read earlier in this run */
} rh_source_kind;

typedef struct {
    rh_source_kind kind;
    rh_tracked *file;
    bool moved; /* the journal has another place or version for it */
} rh_identity;

/* For the cutter's source, which is that item's `ordinal`th. On failure, it is to be left alone. */
RH_MUST_USE rh_status rh_identify_source(rh_identifier *identifier, rh_cutter *cutter,
                                         uint32_t ordinal, rh_identity *identity, rh_err *err);
