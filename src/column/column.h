/* A column of values on their way to the server. Nothing here is shared between threads. */
#pragma once

#include "base/record.h"
#include "base/row_id.h"
#include "config/settings.h"
#include "schema/type.h"

/* How one column reads its values. Must outlive the column. */
typedef struct {
    const char *name;
    const rh_type *type;
    bool has_default;        /* a row without a value must get the server's DEFAULT expression */
    const char *time_format; /* from @format, or NULL */
    bool zone_is_set;        /* `zone` beats the one in a type's name */
    const rh_zone *zone;
    bool infer_dates;
    unsigned server_version; /* 2607 is 26.7 */
} rh_column_spec;

enum {
    RH_SERVER_JSON_PATH_LIMIT = 2601, /* can be told how many paths get a column as it parses */
    RH_SERVER_PARTIAL_SKIP = 2601,    /* SKIP REGEXP need not match all of a path */
    RH_SERVER_ANY_YEAR = 2607,        /* DateTime64 reaches beyond 1900 to 2299 */
};

/* The zone of time text that names none, for the column's type or one within it. */
static inline const rh_zone *rh_column_zone(const rh_column_spec *spec, const rh_type *type)
{
    return spec->zone_is_set ? spec->zone : type->zone;
}

/* Scratch for conversions; one per thread. */
typedef struct rh_converter rh_converter;

rh_converter *rh_converter_new(const rh_settings *settings);
void rh_converter_free(rh_converter *converter);
/* Call for each record: gives the instant of RH_NODE_STAMP nodes. */
void rh_converter_set_stamp(rh_converter *converter, rh_time stamp);
/* Why the last conversion failed, such as "65536 does not fit UInt16". */
const char *rh_converter_error(const rh_converter *converter);
/* The instant that a time column of this spec reads in `value`. */
bool rh_convert_time(rh_converter *converter, const rh_column_spec *spec, const rh_node *value,
                     rh_time *time);

/* One for each of up to RH_RUN_RECORDS records; NULL where it has none. */
typedef struct {
    const rh_node *const *items;
    size_t count;
} rh_values;

/* As rh_convert_time, up to the first value that is absent or no time. Gives how many were read. */
size_t rh_convert_times(rh_converter *converter, const rh_column_spec *spec,
                        const rh_record *records, rh_values values, rh_time *times);

typedef struct rh_column rh_column;

/* `format` is the one it will be written in; never RH_FORMAT_AUTO. */
rh_column *rh_column_new(const rh_column_spec *spec, rh_insert_format format);
/* For blocks of so few rows that a dictionary of their texts would not pay. */
rh_column *rh_column_new_small(const rh_column_spec *spec, rh_insert_format format);
void rh_column_free(rh_column *column);

typedef enum {
    RH_CELL_VALUE,
    RH_CELL_NULL,   /* stored as NULL */
    RH_CELL_ABSENT, /* stored as rh_column_add_absent would: "" or null that the type cannot hold */
    RH_CELL_BAD,    /* nothing was added */
} rh_cell;

/* A JSON column wraps an array under `list` and a scalar under `value`, and parses a string that
 * holds an object or array. Every node's `key` and `text` must be padded; a container's `len` and
 * `span` must be right. Nothing of `value` is kept. */
rh_cell rh_column_add(rh_column *column, const rh_node *value, rh_converter *converter);
/* For a time column. */
rh_cell rh_column_add_time(rh_column *column, rh_time time, rh_converter *converter);
/* These two add values up to the first that is bad, and give how many. */
size_t rh_column_add_each(rh_column *column, const rh_record *records, rh_values values,
                          rh_converter *converter);
size_t rh_column_add_times(rh_column *column, const rh_time *times, size_t count);
/* For a UUID column. */
void rh_column_add_uuid(rh_column *column, rh_uuid uuid);
/* The DEFAULT expression if there is one, else NULL or the type's own default. Native cannot ask
 * for the DEFAULT of a type that holds NULL: see rh_column_can_default. */
void rh_column_add_absent(rh_column *column);
/* NULL where the type holds it, else the type's empty value, whatever the DEFAULT. */
void rh_column_add_null(rh_column *column);
/* Whether any row so far asks for the DEFAULT expression. */
bool rh_column_asks_for_default(const rh_column *column);
/* Takes back the last row. */
void rh_column_drop_last(rh_column *column);
/* Takes back all but so many. */
void rh_column_keep_rows(rh_column *column, size_t rows);
/* Empties it, keeping its memory. What it is then written as depends only on the calls since. */
void rh_column_reset(rh_column *column);

/* Roughly what it will take on the wire, sparse JSON paths included. Not for every row. */
size_t rh_column_bytes(const rh_column *column);
/* Appends a row's value as text for people. */
void rh_column_show(rh_column *column, size_t row, rh_buf *out);

/* Whether this format can ask for this column's DEFAULT in some rows and not in others. Those that
 * ask with a NULL cannot where the type holds one. True for a column without a DEFAULT. */
bool rh_column_can_default(const rh_column_spec *spec, rh_insert_format format);
/* False if the server, given JSON text, could choose another type for a value than we do, or could
 * not read it. */
bool rh_column_survives_text(const rh_column_spec *spec);
/* Whether it has a JSON type with SKIP paths, for which RowBinary must reject some records. */
bool rh_column_skips_paths(const rh_column_spec *spec);

static inline bool rh_format_is_text(rh_insert_format format)
{
    return format == RH_FORMAT_JSON_EACH_ROW || format == RH_FORMAT_JSON_COMPACT;
}

/* Columns of equal length. */
typedef struct {
    rh_insert_format format;
    rh_column **columns;
    size_t column_count;
    size_t rows;
} rh_block;
