#include "column/usual.h"

#include "column/scalar.h"
#include "simd/digits.h"

/* Writes the value at `to` and gives its end; NULL if it is unusual. Only a string need look at
 * `limit`. `view` is a copy of `store` that no write can alias, so its fields stay in registers. */
typedef char *encoder(const rh_store *view, const rh_store *store, const rh_node *value,
                      rh_converter *converter, char *to, const char *limit);

#define ENCODER(name)                                                                              \
    static RH_INLINE char *name(RH_UNUSED const rh_store *view, RH_UNUSED const rh_store *store,   \
                                const rh_node *value, RH_UNUSED rh_converter *converter, char *to, \
                                RH_UNUSED const char *limit)

static bool is_plain_text(const rh_node *value)
{
    return value->kind == RH_STRING || value->kind == RH_NUMBER;
}

/* A value that fails is read again on the slow way, which is rare enough. */
ENCODER(encode_fixed)
{
    const size_t width = view->type->width;
    if (RH_UNLIKELY(value->kind == RH_NULL || !value->len ||
                    !view->read(store, value, converter, to)))
        return NULL;
    return to + width;
}

ENCODER(encode_integer)
{
    const size_t width = view->type->width;
    const bool is_signed = view->type->kind == RH_TYPE_INT;
    if (RH_UNLIKELY(value->kind >= RH_ARRAY || !value->len))
        return NULL;
    uint64_t number = value->code;
    if (!(value->flags & RH_NODE_LABEL)) {
        const bool negative = is_signed && *value->text == '-';
        const rh_str digits = {value->text + negative, value->len - negative};
        if (RH_UNLIKELY(rh_parse_digits(digits, &number) != RH_DIGITS_OK))
            return NULL;
        memcpy(to, &(uint64_t){negative ? -number : number}, sizeof number);
    } else {
        memcpy(to, &number, sizeof number);
    }
    return RH_LIKELY(number <= UINT64_MAX >> (64 - 8 * width + is_signed)) ? to + width : NULL;
}

ENCODER(encode_string)
{
    enum { LONGEST = 1 << 14 };
    const size_t len = value->len, wide = len >= 0x80;
    const char *const from = value->text;
    if (RH_UNLIKELY(!is_plain_text(value) || len >= LONGEST || (size_t)(limit - to) <= len + 2))
        return NULL;
    to[0] = (char)(len | wide << 7);
    to[1] = (char)(len >> 7);
    to += 1 + wide;
    rh_copy_padded(to, (rh_str){from, len});
    return to + len;
}

ENCODER(encode_string_key)
{
    if (RH_UNLIKELY(!is_plain_text(value)))
        return NULL;
    const uint32_t number = RH_LIKELY(value->len <= sizeof(rh_head))
                                ? rh_dict_find_short(&view->keys, rh_node_text(value))
                                : rh_dict_find(&store->keys, rh_node_text(value));
    memcpy(to, &number, sizeof number);
    return RH_LIKELY(number != RH_DICT_MISSING) ? to + sizeof number : NULL;
}

/* Of the buffer that grows by the same for each value. */
static RH_INLINE rh_buf *even_buffer(rh_store *store, encoder *encode, size_t *width)
{
    *width = encode == encode_string || encode == encode_string_key ? sizeof(uint32_t)
                                                                    : store->type->width;
    return encode == encode_string ? &store->ends : &store->data;
}

/* Adds values up to the first that is unusual, and gives how many. NULL is taken for `absent`. */
static RH_INLINE size_t add_usual(rh_store *store, rh_values values, const rh_node *absent,
                                  rh_converter *converter, encoder *encode)
{
    size_t width;
    const rh_buf *const even = even_buffer(store, encode, &width);
    const bool has_ends = encode == encode_string;
    if (RH_UNLIKELY(!rh_has_room(even, values.count * width) || !store->data.data ||
                    (encode == encode_string_key && !store->keys.slots)))
        return 0;
    const rh_type type = {.kind = store->type->kind, .width = store->type->width};
    const rh_store view = {.type = &type, .read = store->read, .keys = store->keys};
    char *const data = store->data.data, *const limit = data + store->data.cap;
    char *to = data + store->data.len;
    uint32_t *const ends = has_ends ? (uint32_t *)(store->ends.data + store->ends.len) : NULL;
    size_t done = 0;
    for (; done < values.count; done++) {
        const rh_node *value = !absent || values.items[done] ? values.items[done] : absent;
        char *const end = encode(&view, store, value, converter, to, limit);
        if (RH_UNLIKELY(!end))
            break;
        to = end;
        if (has_ends)
            ends[done] = (uint32_t)(to - data);
    }
    store->data.len = (size_t)(to - data);
    store->ends.len += has_ends ? done * sizeof *ends : 0;
    store->rows += (uint32_t)done;
    return done;
}

/* A value that is stored as the type's empty one is, so that having none needs no branch. */
static const rh_node *empty_value(const rh_type *type)
{
    static const char zero_text[1 + RH_PADDING] = "0";
    static const rh_node zero = {.text = zero_text,
                                 .len = 1,
                                 .kind = RH_NUMBER,
                                 .flags = RH_NODE_INTEGER},
                         no = {.text = zero_text, .len = 1, .kind = RH_FALSE},
                         no_text = {.text = zero_text, .kind = RH_STRING};
    switch (type->kind) {
    case RH_TYPE_INT:
    case RH_TYPE_UINT:
    case RH_TYPE_FLOAT:
        return &zero;
    case RH_TYPE_BOOL:
        return &no;
    case RH_TYPE_STRING:
        return &no_text;
    default:
        return NULL;
    }
}

typedef size_t usual_adder(rh_store *store, rh_values values, const rh_node *absent,
                           rh_converter *converter);

static size_t add_in_turn(rh_store *store, rh_values values, const rh_node *absent,
                          rh_converter *converter, usual_adder *add)
{
    static const rh_node unusual = {.kind = RH_NULL};
    for (size_t done = 0;; done++) {
        if (add)
            done += add(store, (rh_values){values.items + done, values.count - done},
                        absent ? absent : &unusual, converter);
        if (done == values.count)
            return done;
        if (!values.items[done])
            rh_store_add_absent(store);
        else if (rh_store_add_any(store, values.items[done], converter) == RH_CELL_BAD)
            return done;
    }
}

/* Nulls are added as empty values, and marked afterwards. */
static size_t add_nullable(rh_store *store, rh_values values, const rh_node *empty,
                           rh_converter *converter, usual_adder *add)
{
    const rh_node *filled[RH_RUN_RECORDS];
    uint8_t marks[RH_RUN_RECORDS] = {0}, any = 0;
    for (size_t i = 0; i < values.count; i++) {
        const rh_node *const either[] = {values.items[i] ? values.items[i] : empty, empty};
        any |= marks[i] = (uint8_t)((either[0] == empty) | (either[0]->kind == RH_NULL));
        filled[i] = either[marks[i]];
    }
    const uint32_t first = store->rows;
    const size_t done =
        add_in_turn(store, (rh_values){filled, values.count}, empty, converter, add);
    rh_buf *const nulls = &store->nulls;
    if (any && done) {
        memset(rh_buf_reserve(nulls, store->rows - nulls->len), 0, store->rows - nulls->len);
        nulls->len = store->rows;
        uint8_t *const to = (uint8_t *)nulls->data + first;
        for (size_t i = 0; i < done; i++)
            to[i] |= marks[i];
    }
    return done;
}

static size_t add_each(rh_store *store, rh_values values, rh_converter *converter, usual_adder *add)
{
    const rh_node *const empty = store->defaults ? NULL : empty_value(store->type);
    return (empty && store->type->nullable ? add_nullable : add_in_turn)(store, values, empty,
                                                                         converter, add);
}

#define ADDERS(name, encode)                                                                       \
    static rh_cell name##_one(rh_store *store, const rh_node *value, rh_converter *converter)      \
    {                                                                                              \
        return RH_LIKELY(add_usual(store, (rh_values){&value, 1}, NULL, converter, encode))        \
                   ? RH_CELL_VALUE                                                                 \
                   : rh_store_add_any(store, value, converter);                                    \
    }                                                                                              \
    __attribute__((noinline)) static size_t name##_usual(                                          \
        rh_store *store, rh_values values, const rh_node *absent, rh_converter *converter)         \
    {                                                                                              \
        return add_usual(store, values, absent, converter, encode);                                \
    }                                                                                              \
    static size_t name##_each(rh_store *store, rh_values values, rh_converter *converter)          \
    {                                                                                              \
        size_t width;                                                                              \
        rh_buf *const even = even_buffer(store, encode, &width);                                   \
        rh_buf_reserve(even, width *values.count);                                                 \
        return add_each(store, values, converter, name##_usual);                                   \
    }                                                                                              \
    static const rh_adders name = {name##_one, name##_each}

ADDERS(fixed, encode_fixed);
ADDERS(integers, encode_integer);
ADDERS(strings, encode_string);
ADDERS(string_keys, encode_string_key);

static size_t others_each(rh_store *store, rh_values values, rh_converter *converter)
{
    return add_in_turn(store, values, NULL, converter, NULL);
}

const rh_adders *rh_adders_of(const rh_store *store)
{
    static const rh_adders others = {rh_store_add_any, others_each};
    const rh_type *type = store->type;
    if (store->layout == RH_LAYOUT_FIXED) {
        const bool is_integer = type->kind == RH_TYPE_INT || type->kind == RH_TYPE_UINT;
        return is_integer && type->width <= sizeof(uint64_t) ? &integers : &fixed;
    }
    if (type->kind == RH_TYPE_STRING)
        return store->layout == RH_LAYOUT_STRING ? &strings : &string_keys;
    return &others;
}
