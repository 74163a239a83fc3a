/* Records to rows: each is routed to a table, and fills a block by that table's plan. */
#pragma once

#include "column/frozen.h"
#include "schema/table.h"

#include <rowhaul/report.h>

typedef struct {
    void *context;
    /* Sets *table, to NULL if there is none. Called from any thread; the answer for a name does not
     * change, and outlives the router. Cheap for a table that does not exist. */
    rh_status (*find)(void *context, const char *database, const char *name, const rh_table **table,
                      rh_err *err);
} rh_table_finder;

/* The routes and plans of one view of the schema; shared by all threads. */
typedef struct rh_router rh_router;

/* With `chosen`, every record goes there, and a fault in its mapping is an error at once. */
RH_MUST_USE rh_status rh_router_new(const rh_settings *settings, rh_table_finder finder,
                                    const rh_table *chosen, rh_router **router, rh_err *err);
void rh_router_free(rh_router *router);

/* What the blocks of one request have in common. Lives as long as the router. */
typedef struct {
    const rh_table *table;
    const char *statement; /* INSERT INTO ..., up to but without SETTINGS and FORMAT */
    rh_insert_format format;
    bool selects;                 /* the statement reads the body through a SELECT */
    const char *row_id_column;    /* the UUID column that holds rh_row_id, or NULL */
    const char *load_time_column; /* the column that holds the batch's load time, or NULL */
    const char *job_id_column;    /* a column filled by job_id() alone, or NULL */
    rh_list sent_columns;         /* the table's columns whose values are in the body */
    rh_list fixed_columns;        /* those of them that never ask for their DEFAULT */
    rh_list defaultable_columns;  /* and the first 64 of those that may */
    rh_sort_key sort_key;         /* empty if the rows are to be sent as they come */
} rh_insert_form;

/* Lasts for the call that it is passed to. */
typedef struct {
    const rh_insert_form *form;
    const rh_block *block;
    rh_str partition; /* equal bytes are one partition; empty if it is left to the server */

    const uint32_t *records; /* each row's record number, rising */
    uint64_t defaulted;      /* a bit for each of the form's defaultable columns that does ask */
} rh_filled_block;

/* One per thread. */
typedef struct rh_mapper rh_mapper;

typedef void rh_block_sink(void *context, const rh_filled_block *filled);

rh_mapper *rh_mapper_new(rh_router *router, rh_block_sink *sink, void *context);
void rh_mapper_free(rh_mapper *mapper);

/* Starts a piece. The blocks that follow, and their order, depend only on the settings, the tables
 * and the calls from here to rh_mapper_flush: never on the clock, chance or earlier pieces. No
 * block passes insert.batch_rows, nor by much insert.batch_bytes. */
void rh_mapper_begin(rh_mapper *mapper, rh_batch_id batch, uint64_t job);

typedef enum {
    RH_MAPPED_ROW,
    RH_MAPPED_REJECT,
    RH_MAPPED_FILTERED, /* by --since or --until */
    RH_MAPPED_HELD,     /* its table does not exist yet; *reject is set as for `no_table` */
    RH_MAPPED_FAILURE,  /* the run must stop; *err is set */
} rh_mapped;

rh_mapped rh_mapper_add(rh_mapper *mapper, const rh_record *record, const char *file,
                        uint32_t number, rh_reject *reject, rh_err *err);
/* Two short cuts for records of one file, numbered in turn. Each makes rows of some, perhaps none,
 * just as rh_mapper_add would, and gives how many. With a chosen table, this takes the first few.
 */
size_t rh_mapper_add_usual(rh_mapper *mapper, const rh_record *records, size_t count,
                           uint32_t first_number);
/* Without one, this takes any of up to RH_MOST_RECORDS, and sets `taken` for each. */
size_t rh_mapper_add_routed(rh_mapper *mapper, const rh_record *records, size_t count,
                            uint32_t first_number, bool *taken);
/* Whether the next call gains from more records than a run. */
bool rh_mapper_wants_many(const rh_mapper *mapper);
/* Hands every open block to the sink. */
void rh_mapper_flush(rh_mapper *mapper);

typedef void rh_finding_sink(void *context, rh_finding_kind kind, rh_str subject,
                             const char *example, uint64_t count);

/* Adds what was counted since the last call to *counters, and reports the findings likewise. */
void rh_mapper_collect(rh_mapper *mapper, rh_counters *counters, rh_finding_sink *sink,
                       void *context);

/* The guard against stamping history with today. Zero it, show it a file's first records (this adds
 * no rows), then ask for the verdict. */
typedef struct {
    uint32_t records, fallbacks;
    char field[256];    /* one that holds a time */
    bool needs_format;  /* its spelling is ambiguous or unknown */
    int32_t year_ahead; /* one that was supplied, and puts a syslog stamp in the future */
} rh_time_survey;

void rh_time_survey_add(rh_time_survey *survey, rh_mapper *mapper, const rh_record *record);
/* RH_BAD_INPUT, with the --map to add, if the file must be refused. */
RH_MUST_USE rh_status rh_time_survey_verdict(const rh_time_survey *survey, const char *file,
                                             rh_err *err);
