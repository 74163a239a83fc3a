/* The one shape that every parser yields: a tree laid out flat, in document order. */
#pragma once

#include "base/str.h"
#include "base/timestamp.h"

#include <stdint.h>

typedef enum {
    RH_NULL,
    RH_FALSE,
    RH_TRUE,
    RH_NUMBER,
    RH_STRING,
    RH_ARRAY,
    RH_OBJECT,
} rh_node_kind;

enum {
    RH_NODE_INTEGER = 1, /* a number with neither fraction nor exponent */
    RH_NODE_LABEL = 2,   /* a string that numeric columns read as `code`: facility, severity */
    RH_NODE_STAMP = 4,   /* a string whose instant is already in the record's `stamp` */
    RH_NODE_BYTES = 8,   /* a string that may not be UTF-8 */
    RH_NODE_PARAMS = 16, /* syslog's structured data, which a Map reads as `id.param` keys */
};

/* `key` and `text` are each followed by RH_PADDING readable bytes, literals included. A key that
 * an object repeats is kept: readers take the first. */
typedef struct {
    const char *key; /* unescaped; unset for the root and for an array's elements */
    /* A string unescaped; a number as written; "true", "false", "null"; unset for containers. */
    const char *text;
    uint32_t key_len;
    uint32_t len;  /* of `text`; for a container, how many children it has */
    uint32_t span; /* nodes in this subtree, this one included */
    uint8_t kind;  /* rh_node_kind */
    uint8_t flags;
    uint16_t code;
} rh_node;

#define RH_EACH_CHILD(child, parent)                                                               \
    for (const rh_node *(child) = (parent) + 1; (child) < (parent) + (parent)->span;               \
         (child) += (child)->span)

static inline rh_str rh_node_key(const rh_node *node)
{
    return (rh_str){node->key, node->key_len};
}

static inline rh_str rh_node_text(const rh_node *node)
{
    return (rh_str){node->text, node->len};
}

static inline rh_node rh_string_member(rh_str key, rh_str text)
{
    return (rh_node){key.ptr, text.ptr, (uint32_t)key.len, (uint32_t)text.len, 1, RH_STRING, 0, 0};
}

/* A string that is no member of an object. */
static inline rh_node rh_string_node(rh_str text)
{
    return rh_string_member((rh_str){0}, text);
}

/* The first member of this name; NULL if there is none, or if `object` is NULL or no object. */
static inline const rh_node *rh_node_member(const rh_node *object, rh_str key)
{
    if (object && object->kind == RH_OBJECT) {
        RH_EACH_CHILD (member, object) {
            if (rh_str_equal(rh_node_key(member), key))
                return member;
        }
    }
    return NULL;
}

/* What a dead-letter envelope said of its record. Absent text is empty. */
typedef struct {
    rh_str topic;
    rh_str destination;  /* database.table, where it was going */
    rh_str chosen_table; /* the --table of the rowhaul run that rejected it */
    rh_str source_name;  /* that run's --source */
    rh_str org_id;
    rh_str file; /* where rowhaul first read it */
    uint64_t line;
    uint32_t attempts;
    bool promoted; /* the payload is a row, keyed by column name */
} rh_letter;

typedef enum { RH_RECORD_JSON, RH_RECORD_SYSLOG, RH_RECORD_OTLP } rh_record_kind;

typedef struct {
    const rh_node *root; /* an object */
    rh_str raw;          /* its bytes in the input, padded; empty if OTLP, which has none */
    uint64_t line;       /* from 1 */
    rh_record_kind kind;
    bool odd_header; /* syslog: part of the header was left in `message` */
    int32_t year;    /* syslog: the year in force for a stamp without one */
    uint32_t shape;  /* unless 0, records of one shape have the same members at the same places */
    rh_time stamp;   /* of the node flagged RH_NODE_STAMP */
    const rh_letter *letter; /* NULL unless replayed */
} rh_record;

enum {
    RH_RUN_RECORDS = 64,    /* the most that go into a block together */
    RH_MOST_RECORDS = 1024, /* and that a parser holds at once */
};

/* Why a record cannot be stored. */
typedef struct {
    const char *reason;      /* a literal such as "bad_json" or "bad_value" */
    const char *column;      /* or NULL */
    const char *destination; /* database.table, or NULL if it was not routed */
    char error[512];
} rh_reject;
