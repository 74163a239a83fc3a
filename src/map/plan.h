/* Which field fills which column of one table. Compiled once, then shared by all threads. */
#pragma once

#include "column/frozen.h"
#include "map/matcher.h"
#include "schema/expression.h"
#include "schema/key.h"

typedef enum {
    RH_FILL_NONE,         /* left to the server */
    RH_FILL_FIELDS,       /* the first of its paths that has a value, else its fallback */
    RH_FILL_EVENT_TIME,   /* the first that holds a usable time, else load time */
    RH_FILL_PAYLOAD,      /* the whole record */
    RH_FILL_PAYLOAD_TEXT, /* the record's bytes */
    RH_FILL_NULL,
    RH_FILL_CATCH_ALL,
    RH_FILL_CATCH_REJECTS,
    RH_FILL_SQL,
    RH_FILL_UNSUPPORTED, /* a value for it stops the run */
} rh_fill;

/* What counts as no value, besides null. */
typedef enum { RH_TAKES_ANY, RH_TAKES_NOT_EMPTY, RH_TAKES_NAME } rh_takes;

/* How one value of a row is found. */
typedef struct {
    uint32_t first_path, path_count; /* in the plan's `wanted` */
    bool direct;                     /* any value at its first path, unless empty, settles it */
    uint32_t read_number;            /* then, its place in the plan's `read` */
    bool sent;
    bool omittable;       /* only a statement that leaves it out can ask for its DEFAULT */
    bool null_is_default; /* sent as Nullable, though the column is not */
    bool feeds_ttl;       /* and has no DEFAULT */
    rh_fill fill;
    rh_takes takes;
    rh_fallback fallback;
    uint32_t first_array,
        array_count;   /* paths at which an array of objects may hold its elements */
    const rh_str *sql; /* the runs of SQL around its inputs */
    uint32_t first_input, input_count; /* cells */
    const rh_table_column *column;     /* NULL for a cell that is no column */
    uint32_t mapped_paths;             /* how many of its paths, from the first, --map gave */
    const char *rule;                  /* for people */
    rh_column_spec spec;
} rh_cell_plan;

#define RH_NO_CELL UINT32_MAX

typedef struct {
    uint32_t *items;
    size_t count;
} rh_cell_list;

typedef struct {
    uint32_t cell;
    rh_grain grain;
    const rh_zone *zone;
} rh_split;

typedef struct {
    rh_arena arena;
    const rh_settings *settings;
    const rh_table *table;
    bool promoted; /* reads rows, keyed by column name, and not records */
    int capture_mode;
    rh_insert_format format;

    rh_cell_plan *cells; /* the table's columns in order, then those that are no column */
    size_t cell_count;
    rh_wanted *wanted;
    size_t wanted_count;
    rh_cell_list active; /* cells to resolve for each record */
    rh_cell_list
        plain; /* those of them that take whatever is at their one path, and nothing else */
    rh_cell_list ruled; /* and the others */
    rh_cell_list read;  /* those of them that are direct */
    rh_cell_list timed; /* cells whose instant matters before they are stored */
    rh_cell_list omittable;
    rh_cell_list mapped; /* cells whose --map names fields and no fallback */
    rh_cell_list *nests; /* Array columns that the server wants of equal length */
    size_t nest_count;

    /* Cells with a part of their own, or RH_NO_CELL. */
    uint32_t event_time, window_time, org, dropped_tags, row_id, load_time, job_id;
    uint32_t catch_all, catch_rejects;
    uint32_t ttl_epoch; /* feeds the TTL, but is not of a time type */
    bool keeps_payload; /* some column holds every field */
    bool needs_field;   /* a record must fill a column */
    bool has_sql;
    bool takes_runs; /* its usual records can be stored a column at a time */

    bool knows_partition;
    rh_split *partition;
    size_t partition_count;
    rh_cell_list sort_cells; /* by which a partition's rows are put in key order, if they can be */
    rh_ttl ttl;
} rh_plan;

/* RH_USAGE names the column and the remedy. */
RH_MUST_USE rh_status rh_plan_new(const rh_settings *settings, const rh_table *table, bool promoted,
                                  rh_plan **plan, rh_err *err);
void rh_plan_free(rh_plan *plan);

/* RH_USAGE if --map or --exclude names a column that this table cannot be sent. */
RH_MUST_USE rh_status rh_plan_check_names(const rh_settings *settings, const rh_table *table,
                                          rh_err *err);

static inline bool rh_column_is_insertable(const rh_table_column *column)
{
    return column->default_kind != RH_MATERIALIZED && column->default_kind != RH_ALIAS;
}
