/* A table as the server describes it. Text that is absent is empty, never NULL. */
#pragma once

#include "base/timestamp.h"

typedef enum {
    RH_NO_DEFAULT,
    RH_DEFAULT,
    RH_MATERIALIZED,
    RH_ALIAS,
    RH_EPHEMERAL,
} rh_default_kind;

typedef struct {
    const char *name;
    const char *type;
    rh_default_kind default_kind;
    const char *default_expression;
    const char *comment;
} rh_table_column;

/* Whether a table that an insert reaches may keep only the row of a key that came last. */
typedef enum {
    RH_ORDER_FREE,
    RH_ORDER_BY_KEY,   /* this one alone: rows of different keys may pass each other */
    RH_ORDER_OF_INPUT, /* one behind it, whose keys are others: no row may pass another */
} rh_order_need;

typedef struct {
    const char *database, *name;
    const char *full_name; /* database.table, unquoted, for people */
    const char *uuid;      /* empty if the server gives all zeros */
    const char *engine;
    const char *engine_full; /* with the keys, TTL and settings */
    const char *partition_key, *sorting_key;
    const char *comment;
    const rh_table_column *columns;
    size_t column_count;
    rh_order_need order_need;
    const rh_zone *server_zone;          /* of time columns whose type names none */
    unsigned server_major, server_minor; /* its version */
} rh_table;

/* 2607 is 26.7. */
static inline unsigned rh_server_version_of(const rh_table *table)
{
    return (unsigned)(table->server_major * 100 + table->server_minor);
}
