/* The values of one type, laid out much as the Native format has them. A column is a tree of these,
 * and each insert format is a walk over it. */
#pragma once

#include "column/converter.h"

typedef enum {
    RH_LAYOUT_FIXED,      /* `data` has type->width bytes a row */
    RH_LAYOUT_STRING,     /* `data` has each length and text; `ends` has where each ends */
    RH_LAYOUT_DICTIONARY, /* `data` has each row's uint32_t number in `keys` */
    RH_LAYOUT_LIST,       /* `ends` counts the rows of `parts`: elements, or keys and values */
    RH_LAYOUT_TUPLE,      /* each of `parts` has every row */
    RH_LAYOUT_MIXED,      /* `strands` share the rows */
    RH_LAYOUT_OBJECT,     /* `parts` are the typed paths, and `object` has the others */
} rh_store_layout;

/* What the stores of one column share. */
typedef struct {
    const rh_column_spec *spec;
    rh_insert_format format;
    bool small;        /* LowCardinality text is kept whole, and numbered only as it is written */
    size_t open_paths; /* of its JSON stores together */
} rh_store_family;

typedef struct rh_store rh_store;

/* The values of one type within a Dynamic, a Variant or a JSON path. */
typedef struct rh_strand rh_strand;

/* Writes the type's `width` bytes to `out`, which is padded. */
typedef bool rh_scalar_reader(const rh_store *store, const rh_node *value, rh_converter *converter,
                              char *out);
/* Adds row `store->rows` without counting it. After a failure, part of it may be left. */
typedef bool rh_appender(rh_store *store, const rh_node *value, rh_converter *converter);

/* Adds a row, unless the answer is RH_CELL_BAD. */
typedef rh_cell rh_adder(rh_store *store, const rh_node *value, rh_converter *converter);

typedef struct {
    rh_adder *one;
    /* As rh_column_add_each. */
    size_t (*each)(rh_store *store, rh_values values, rh_converter *converter);
} rh_adders;

struct rh_store {
    rh_adders add;
    uint32_t rows;
    rh_store_layout layout;
    rh_buf data;
    rh_buf ends; /* uint32_t */
    const rh_type *type;
    rh_scalar_reader *read;
    rh_appender *append;
    rh_dict keys;     /* also an Enum's labels, and scratch for a Map's keys */
    rh_buf nulls;     /* marks */
    rh_buf *defaults; /* where to mark the rows that have no value, or NULL */
    rh_store *parts;
    rh_strand *strands;
    struct rh_object *object;
    struct rh_picks *picks; /* see picks.h */
    rh_store_family *family;
};

void rh_store_init(rh_store *store, const rh_type *type, rh_store_family *family);
void rh_store_free(rh_store *store);
/* NULL where the type holds it, else its zero or empty value. */
void rh_store_add_empty(rh_store *store);
/* The same, and marks the row in `defaults`. */
void rh_store_add_absent(rh_store *store);
/* Keeps the first `rows`. With 0, nothing that it held affects what it is later written as. */
void rh_store_truncate(rh_store *store, uint32_t rows);
size_t rh_store_bytes(const rh_store *store);
/* Whether the value is null, or "" for a type that holds no such text. */
bool rh_store_is_nothing(const rh_store *store, const rh_node *value);
/* A scalar row's bytes, without a length. */
rh_str rh_store_bytes_at(const rh_store *store, uint32_t row);

/* Marks are a byte a row, 1 or 0, at least as far as the last row that has one. */
static inline bool rh_marks_get(const rh_buf *marks, uint32_t row)
{
    return row < marks->len && marks->data[row];
}

static inline void rh_add_u32(rh_buf *buf, uint32_t value)
{
    rh_buf_add(buf, &value, sizeof value);
}

static inline uint32_t rh_u32_at(const rh_buf *buf, size_t index)
{
    uint32_t value;
    memcpy(&value, buf->data + index * sizeof value, sizeof value);
    return value;
}

/* Where a row of a string or list layout begins, and the row before it ends. */
static inline uint32_t rh_store_start(const rh_store *store, uint32_t row)
{
    return row ? rh_u32_at(&store->ends, row - 1) : 0;
}

/* Of a string layout. */
static inline rh_str rh_store_text_at(const rh_store *store, uint32_t row)
{
    const uint32_t start = rh_store_start(store, row);
    rh_str text = {store->data.data + start, rh_store_start(store, row + 1) - start};
    rh_take_varint(&text);
    return text;
}

/* A length and a text, as every binary format has a string. */
static inline void rh_add_string(rh_buf *out, rh_str padded)
{
    rh_buf_add_varint(out, padded.len);
    rh_buf_add_padded(out, padded);
}

/* As an appender, for a string layout. */
static inline void rh_store_put_text(rh_store *store, rh_str padded)
{
    rh_add_string(&store->data, padded);
    rh_add_u32(&store->ends, (uint32_t)store->data.len);
}

rh_adder rh_store_add_any;

static inline rh_cell rh_store_add(rh_store *store, const rh_node *value, rh_converter *converter)
{
    return store->add.one(store, value, converter);
}

/* Whether `size` bytes can be added as it is. A short cut that never grows a buffer makes no call,
 * and so saves no registers. */
static inline bool rh_has_room(const rh_buf *buf, size_t size)
{
    return buf->cap - buf->len > size;
}

/* Adds a row of a type no wider than a UUID, from its bytes as two words. */
void rh_store_add_words(rh_store *store, uint64_t first, uint64_t second);
