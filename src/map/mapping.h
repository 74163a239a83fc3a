/* The inside of rh_mapper: one thread's state, and the stages that a record passes in turn. */
#pragma once

#include "map/findings.h"
#include "map/router.h"

typedef enum {
    RH_VALUE_ABSENT,
    RH_VALUE_NODE,
    RH_VALUE_TIME,
    RH_VALUE_ROW_ID,
    RH_VALUE_NULL,
    RH_VALUE_FAULT, /* `node` cannot be stored, and `fault` says why */
} rh_value_kind;

/* What the current record gives one cell. */
typedef struct {
    const rh_node *node;  /* to store */
    const rh_node *field; /* the record's own node that was read, or NULL */
    rh_value_kind kind;
    bool has_time; /* kept up only for the plan's timed cells */
    rh_time time;
    uint32_t nest_length; /* of the arrays beside it */
    uint32_t memo;        /* for the tally of rows in which its --map finds nothing */
    const char *fault;
} rh_value;

typedef struct {
    const rh_hit *hit;
    rh_value *value;
} rh_plain_cell;

/* Neither absent, null nor empty. At a direct cell's first path, such a field beats its rules. */
static inline bool rh_has_content(const rh_node *field)
{
    return field && field->kind != RH_NULL && field->len;
}

/* The last row's period of a partition key, and the seconds that are known to lie in it. */
typedef struct {
    int64_t first, end, period;
} rh_period_memo;

static inline bool rh_period_holds(const rh_period_memo *memo, int64_t seconds)
{
    return seconds >= memo->first && seconds < memo->end;
}

typedef struct rh_open_block rh_open_block;
typedef struct rh_run_table rh_run_table;

/* How boldly runs are tried. */
typedef struct {
    size_t stride;        /* the most records in the next attempt */
    size_t pause, paused; /* in attempts: its whole length, and what is left of it */
} rh_run_pace;

/* The records that are being gathered for a lane, by their place among those in hand. */
typedef struct {
    bool listed, closed;
    uint16_t first, last;
} rh_lane_group;

/* One thread's work on one plan. */
typedef struct {
    const rh_plan *plan;
    rh_matcher *matcher;                 /* one of the mapper's */
    rh_value *values;                    /* one for each cell */
    rh_column **trials;                  /* likewise; each made when first needed */
    bool *omitted;                       /* one for each omittable cell */
    int64_t ttl_horizon, ttl_horizon_of; /* and the load time that it was worked out for */

    rh_plain_cell *plain;    /* one for each plain cell */
    rh_period_memo *periods; /* one for each term of the partition key */

    const rh_hit **first_hits; /* one for each of the plan's `read` cells */
    rh_lane_group group;
    rh_run_table *run;             /* the mapper's */
    struct rh_shape_memos *shapes; /* made when first needed */

    rh_dict block_keys; /* of this piece's blocks */
    rh_open_block **blocks;
    rh_open_block *latest; /* that took the last row, unless its partition was left to the server */
    rh_open_block *idle;
} rh_lane;

typedef struct {
    rh_lane *lane;           /* NULL if there is no table */
    const char *destination; /* database.table */
    bool may_appear;         /* that table, if it is missing */
    bool landed;             /* the landing table stands in for the source's own */
    uint32_t memo;           /* for the tally of such sources */
} rh_route;

/* The record in hand. */
typedef struct {
    const rh_record *record;
    const char *file;
    rh_route *route;
    rh_lane *lane;
    const rh_match *match;
    uint32_t number;
    const char *time_fault;      /* why `bad_time` could not be used */
    const char *time_fault_kind; /* the same as a literal, without the value */

    /* The rest is cleared for each record. */
    rh_str source;
    const rh_cell_plan *unsupported; /* a cell of such a type that has a value */
    const rh_node *bad_time;         /* the first field that `_timestamp` could not use */
    const uint8_t *read_marks;       /* see rh_row_read_marks */
    uint32_t caught_count;
    bool filled;     /* some column has a value from the record */
    bool kept_whole; /* `_raw` has its syslog line */
    bool fell_back;  /* `_timestamp` is the load time */
} rh_row;

struct rh_mapper {
    rh_router *router;
    const rh_settings *settings;
    rh_block_sink *sink;
    void *context;
    rh_converter *converter;
    size_t key_room; /* shared by the matchers */

    rh_batch_id batch;
    uint64_t job;
    rh_time load_time;

    rh_lane **lanes; /* by plan number; NULL until used */
    size_t lane_count;
    rh_matcher **matchers;
    size_t matcher_count;
    rh_matcher *route_matcher;
    rh_dict route_keys;
    rh_route *routes;
    rh_arena route_names;
    rh_route chosen_routes[2]; /* for records, and for promoted rows */

    rh_open_block *first_open, *last_open;
    size_t open_count;
    size_t piece_bytes; /* handed to the sink since the last flush */

    rh_run_table *run; /* made when first needed */
    rh_run_pace pace;
    rh_row row;
    rh_arena scratch;     /* for this record */
    rh_buf parts_read;    /* of `const rh_node *`: what was read within arrays of objects */
    rh_buf nodes, caught; /* of rh_node */
    rh_buf text, key;

    rh_counters counters;
    rh_findings findings;
    uint32_t timeless_memo;    /* for the tally of rows with no time field */
    const char *skipped_table; /* the last for which a record filled no column */
};

RH_PRINTF(4, 5)
void rh_reject_set(rh_reject *reject, const char *reason, const char *column, const char *format,
                   ...);
/* A macro, so that static analysis sees the result. */
#define rh_refuse(...) (rh_reject_set(__VA_ARGS__), RH_MAPPED_REJECT)
rh_mapped rh_refuse_no_columns(rh_mapper *mapper, rh_reject *reject);
RH_MUST_USE rh_status rh_mapper_lane(rh_mapper *mapper, const rh_table *table, bool promoted,
                                     rh_lane **lane, rh_err *err);

/* route.c. Starts mapper->row; RH_MAPPED_ROW means that it has a lane and a match. */
rh_mapped rh_row_route(rh_mapper *mapper, const rh_record *record, rh_reject *reject, rh_err *err);
/* Its first step. RH_MAPPED_ROW means that the row has a route, which may lead nowhere. */
rh_mapped rh_row_find_route(rh_mapper *mapper, const rh_record *record, rh_reject *reject,
                            rh_err *err);
/* For a record that names none. */
rh_str rh_default_org(const rh_settings *settings, const rh_record *record);
rh_str rh_default_source(const rh_settings *settings, const rh_record *record);
/* Whether a field is a name that the record itself gives. */
bool rh_is_own_name(const rh_record *record, const rh_node *field);
rh_mapped rh_refuse_org_twice(const rh_settings *settings, rh_reject *reject);

/* event_time.c */
bool rh_row_is_in_window(rh_mapper *mapper);
bool rh_is_quoted_epoch(const rh_node *field);
/* Why `_timestamp` cannot take this time, or NULL if it can. */
const char *rh_event_time_bounds_fault(const rh_settings *settings, rh_time time, int64_t now);
/* The cell's first field that it can take, or NULL. Notes in the row the first that it cannot. */
const rh_node *rh_row_event_time(rh_mapper *mapper, const rh_cell_plan *cell, int64_t now,
                                 rh_time *time);

/* resolve.c. Gives every cell its value, and judges the record as a whole. */
rh_mapped rh_row_resolve(rh_mapper *mapper, rh_reject *reject, rh_err *err);

/* gather.c: values that are put together from several fields. They last as long as the row. */
rh_node *rh_row_text_node(rh_mapper *mapper, rh_str text);
/* The cell's member of each object in an array; NULL if there is no such array or member. */
const rh_node *rh_row_gather_elements(rh_mapper *mapper, const rh_cell_plan *cell);
const rh_node *rh_row_nulls(rh_mapper *mapper, uint32_t count);
const rh_node *rh_row_without(rh_mapper *mapper, const rh_node *field);
const rh_node *rh_row_leftovers(rh_mapper *mapper);
/* A flag for each node of the record, set if a column reads it. */
const uint8_t *rh_row_read_marks(rh_mapper *mapper);
/* A container is built in a buffer: opened, given copies of its children, and closed. */
void rh_nodes_open(rh_buf *nodes);
const rh_node *rh_nodes_close(rh_buf *nodes, rh_node_kind kind, uint32_t count);
void rh_nodes_add(rh_buf *nodes, rh_str key, const rh_node *value);

/* store.c */
rh_cell rh_value_store(rh_mapper *mapper, const rh_value *value, rh_column *column);
bool rh_row_can_catch(const rh_mapper *mapper, uint32_t cell);
/* Stores a cell's value in a column of its own, which stays in lane->trials. */
rh_cell rh_row_try_cell(rh_mapper *mapper, uint32_t cell);
/* Why the cell that was just refused does not convert. */
const char *rh_value_fault(const rh_mapper *mapper, const rh_value *value);
/* With `keep` false it only finds out whether the row could be stored. */
rh_mapped rh_row_store(rh_mapper *mapper, bool keep, rh_reject *reject);

/* blocks.c */
struct rh_open_block {
    const rh_form *form;
    rh_block block;
    rh_buf records;
    rh_buf key;        /* the omitted flags and the partition */
    bool small;        /* see rh_column_new_small */
    size_t limit;      /* on its bytes */
    size_t unmeasured; /* a guess at the bytes added since they were last counted */
    size_t most_bytes; /* that it has held, and so still has room for */
    rh_lane *lane;
    rh_open_block *next;
};

rh_open_block *rh_row_block(rh_mapper *mapper);
/* How many of the records it can take before its size is next looked at; at least one. */
size_t rh_block_room(const rh_mapper *mapper, const rh_open_block *open, const rh_record *records,
                     size_t count);
/* Counts the rows that its columns have just taken, and hands the block over if it is full. */
void rh_block_add_rows(rh_mapper *mapper, rh_open_block *open, const rh_record *records,
                       const uint32_t *numbers, size_t count);
void rh_blocks_free(rh_open_block *list);

/* run.c */
static inline bool rh_lane_takes_run(const rh_lane *lane)
{
    return lane->plan->takes_runs && lane->latest;
}

/* Makes rows of the records up to the first that is unusual, and gives how many. The lane's latest
 * block must have room for them all. */
size_t rh_lane_add_run(rh_mapper *mapper, rh_lane *lane, const rh_record *records,
                       const uint32_t *numbers, size_t count);

/* run_fields.c. What a lane knows of shapes points into what its matcher has learned. */
void rh_lane_forget_shapes(rh_lane *lane);
void rh_run_table_free(rh_run_table *table);

/* mapper.c: what is counted of a row that was stored, and all the stages. */
void rh_count_unstored(rh_mapper *mapper, const rh_lane *lane, const rh_loose_field *field);
void rh_count_unmet_map(rh_mapper *mapper, const rh_lane *lane, uint32_t cell);
bool rh_row_is_expired(const rh_mapper *mapper, rh_lane *lane);
rh_mapped rh_mapper_map(rh_mapper *mapper, const rh_record *record, const char *file,
                        uint32_t number, bool keep, rh_reject *reject, rh_err *err);
