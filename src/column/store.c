#include "column/store.h"

#include "column/composite.h"
#include "column/object.h"
#include "column/picks.h"
#include "column/scalar.h"
#include "column/usual.h"

static bool append_string(rh_store *store, const rh_node *value, rh_converter *converter)
{
    rh_store_put_text(store, rh_value_text(converter, value));
    return true;
}

static void put_key(rh_store *store, rh_str bytes)
{
    rh_add_u32(&store->data, rh_dict_add(&store->keys, bytes));
}

static bool append_string_key(rh_store *store, const rh_node *value, rh_converter *converter)
{
    put_key(store, rh_value_text(converter, value));
    return true;
}

/* Where to write a value of fixed width. The dictionary layout has no other use for `ends`. */
static char *begin_fixed(rh_store *store)
{
    return rh_buf_reserve(store->layout == RH_LAYOUT_FIXED ? &store->data : &store->ends,
                          store->type->width);
}

static void end_fixed(rh_store *store, const char *bytes)
{
    if (store->layout == RH_LAYOUT_FIXED)
        store->data.len += store->type->width;
    else
        put_key(store, (rh_str){bytes, store->type->width});
}

static bool append_fixed(rh_store *store, const rh_node *value, rh_converter *converter)
{
    char *bytes = begin_fixed(store);
    if (!store->read(store, value, converter, bytes))
        return false;
    end_fixed(store, bytes);
    return true;
}

void rh_store_add_words(rh_store *store, uint64_t first, uint64_t second)
{
    char *bytes = begin_fixed(store);
    memcpy(bytes, &first, sizeof first);
    memcpy(bytes + sizeof first, &second, sizeof second);
    end_fixed(store, bytes);
    store->rows++;
}

rh_cell rh_store_add_any(rh_store *store, const rh_node *value, rh_converter *converter)
{
    if (value->kind == RH_NULL && rh_type_holds_null(store->type)) {
        rh_store_add_empty(store);
        return RH_CELL_NULL;
    }
    if (RH_UNLIKELY(value->kind == RH_NULL || !value->len) && rh_store_is_nothing(store, value)) {
        rh_store_add_absent(store);
        return RH_CELL_ABSENT;
    }
    if (RH_UNLIKELY(!store->append(store, value, converter))) {
        rh_store_truncate(store, store->rows);
        return RH_CELL_BAD;
    }
    store->rows++;
    return RH_CELL_VALUE;
}

static const struct {
    rh_store_layout layout;
    rh_scalar_reader *read;
    rh_appender *append;
} kinds[] = {
    [RH_TYPE_INT] = {.read = rh_read_integer},
    [RH_TYPE_UINT] = {.read = rh_read_integer},
    [RH_TYPE_FLOAT] = {.read = rh_read_float},
    [RH_TYPE_DECIMAL] = {.read = rh_read_decimal},
    [RH_TYPE_BOOL] = {.read = rh_read_bool},
    [RH_TYPE_STRING] = {RH_LAYOUT_STRING, .append = append_string},
    [RH_TYPE_FIXED_STRING] = {.read = rh_read_fixed_string},
    [RH_TYPE_DATE] = {.read = rh_read_time},
    [RH_TYPE_DATE32] = {.read = rh_read_time},
    [RH_TYPE_DATETIME] = {.read = rh_read_time},
    [RH_TYPE_DATETIME64] = {.read = rh_read_time},
    [RH_TYPE_UUID] = {.read = rh_read_uuid},
    [RH_TYPE_IPV4] = {.read = rh_read_ipv4},
    [RH_TYPE_IPV6] = {.read = rh_read_ipv6},
    [RH_TYPE_ENUM] = {.read = rh_read_enum},
    [RH_TYPE_ARRAY] = {RH_LAYOUT_LIST, .append = rh_append_array},
    [RH_TYPE_MAP] = {RH_LAYOUT_LIST, .append = rh_append_map},
    [RH_TYPE_TUPLE] = {RH_LAYOUT_TUPLE, .append = rh_append_tuple},
    [RH_TYPE_POINT] = {RH_LAYOUT_TUPLE, .append = rh_append_point},
    [RH_TYPE_JSON] = {RH_LAYOUT_OBJECT, .append = rh_append_object},
    [RH_TYPE_DYNAMIC] = {RH_LAYOUT_MIXED, .append = rh_append_dynamic},
    [RH_TYPE_VARIANT] = {RH_LAYOUT_MIXED, .append = rh_append_variant},
};

static size_t part_count(const rh_store *store)
{
    return store->layout == RH_LAYOUT_MIXED ? 0 : store->type->child_count;
}

void rh_store_init(rh_store *store, const rh_type *type, rh_store_family *family)
{
    *store = (rh_store){.layout = kinds[type->kind].layout,
                        .type = type,
                        .read = kinds[type->kind].read,
                        .append = kinds[type->kind].read ? append_fixed : kinds[type->kind].append,
                        .family = family};
    /* The row formats send every value whole, so a dictionary would be wasted on them. */
    if (type->low_cardinality && family->format == RH_FORMAT_NATIVE &&
        (type->width || !family->small)) {
        store->layout = RH_LAYOUT_DICTIONARY;
        store->append = type->width ? append_fixed : append_string_key;
    }
    store->add = *rh_adders_of(store);
    for (size_t i = 0; i < type->member_count; i++)
        rh_dict_add(&store->keys, type->members[i].label);
    if (part_count(store))
        store->parts = rh_alloc(part_count(store), sizeof *store->parts);
    for (size_t i = 0; i < part_count(store); i++)
        rh_store_init(&store->parts[i], &type->children[i], family);
    if (type->kind == RH_TYPE_VARIANT)
        rh_variant_init(store);
    if (type->kind == RH_TYPE_JSON)
        store->object = rh_object_new(store);
}

void rh_store_free(rh_store *store)
{
    for (size_t i = 0; i < part_count(store); i++)
        rh_store_free(&store->parts[i]);
    free(store->parts);
    rh_strands_free(store->strands);
    rh_object_free(store->object);
    rh_picks_forget(store);
    rh_dict_free(&store->keys);
    rh_buf_free(&store->nulls);
    rh_buf_free(&store->ends);
    rh_buf_free(&store->data);
}

static void clear_padded(char *bytes, size_t count)
{
    enum { SHORT = 32 };
    if (RH_LIKELY(count <= SHORT))
        memset(bytes, 0, SHORT);
    else
        memset(bytes, 0, count);
}

static void set_mark(rh_buf *marks, uint32_t row)
{
    const size_t unmarked = row - marks->len;
    clear_padded(rh_buf_reserve(marks, unmarked + 1), unmarked);
    marks->data[row] = 1;
    marks->len = (size_t)row + 1;
}

static void put_zero(rh_store *store)
{
    const rh_type *type = store->type;
    char *bytes = begin_fixed(store);
    clear_padded(bytes, type->width);
    /* 0 need not be a member, and a number that is none makes the table unreadable. */
    if (type->member_count)
        memcpy(bytes, &type->members[0].value, sizeof(int16_t));
    end_fixed(store, bytes);
}

void rh_store_add_empty(rh_store *store)
{
    static const char no_text[RH_PADDING];
    switch (store->layout) {
    case RH_LAYOUT_FIXED:
    case RH_LAYOUT_DICTIONARY:
        put_zero(store);
        break;
    case RH_LAYOUT_STRING:
        rh_store_put_text(store, (rh_str){no_text, 0});
        break;
    case RH_LAYOUT_LIST:
        rh_add_u32(&store->ends, store->parts[0].rows);
        break;
    default:
        for (size_t i = 0; i < part_count(store); i++)
            rh_store_add_empty(&store->parts[i]);
    }
    if (store->type->nullable)
        set_mark(&store->nulls, store->rows);
    store->rows++;
}

void rh_store_add_absent(rh_store *store)
{
    if (store->defaults)
        set_mark(store->defaults, store->rows);
    rh_store_add_empty(store);
}

void rh_store_truncate(rh_store *store, uint32_t rows)
{
    uint32_t part_rows = rows;
    switch (store->layout) {
    case RH_LAYOUT_FIXED:
        store->data.len = (size_t)rows * store->type->width;
        break;
    case RH_LAYOUT_STRING:
        store->data.len = rh_store_start(store, rows);
        store->ends.len = rows * sizeof(uint32_t);
        break;
    case RH_LAYOUT_DICTIONARY:
        store->data.len = rows * sizeof(uint32_t);
        if (!rows)
            rh_dict_truncate(&store->keys, 0);
        break;
    case RH_LAYOUT_LIST:
        part_rows = rh_store_start(store, rows);
        store->ends.len = rows * sizeof(uint32_t);
        break;
    case RH_LAYOUT_TUPLE:
        break;
    case RH_LAYOUT_MIXED:
        rh_strands_truncate(store->strands, rows);
        break;
    case RH_LAYOUT_OBJECT:
        rh_object_truncate(store, rows);
    }
    for (size_t i = 0; i < part_count(store); i++)
        rh_store_truncate(&store->parts[i], part_rows);
    rh_picks_forget(store);
    store->nulls.len = RH_MIN(store->nulls.len, rows);
    store->rows = rows;
}

size_t rh_store_bytes(const rh_store *store)
{
    size_t bytes = store->data.len + (store->type->nullable ? store->rows : 0);
    if (store->layout == RH_LAYOUT_DICTIONARY)
        bytes += store->keys.bytes.len;
    else if (store->layout == RH_LAYOUT_LIST)
        bytes += store->rows * sizeof(uint64_t);
    else if (store->layout == RH_LAYOUT_MIXED)
        bytes += store->rows + rh_strands_bytes(store->strands);
    else if (store->layout == RH_LAYOUT_OBJECT)
        bytes += rh_object_bytes(store);
    for (size_t i = 0; i < part_count(store); i++)
        bytes += rh_store_bytes(&store->parts[i]);
    return bytes;
}

static bool holds_empty_text(const rh_type *type)
{
    for (size_t i = 0; i < type->member_count; i++) {
        if (!type->members[i].label.len)
            return true;
    }
    for (size_t i = 0; type->kind == RH_TYPE_VARIANT && i < type->child_count; i++) {
        if (holds_empty_text(&type->children[i]))
            return true;
    }
    return type->kind == RH_TYPE_STRING || type->kind == RH_TYPE_FIXED_STRING ||
           type->kind == RH_TYPE_DYNAMIC;
}

bool rh_store_is_nothing(const rh_store *store, const rh_node *value)
{
    return value->kind == RH_NULL ||
           (value->kind == RH_STRING && !value->len && !holds_empty_text(store->type));
}

rh_str rh_store_bytes_at(const rh_store *store, uint32_t row)
{
    if (store->layout == RH_LAYOUT_FIXED)
        return (rh_str){store->data.data + (size_t)row * store->type->width, store->type->width};
    if (store->layout == RH_LAYOUT_DICTIONARY)
        return rh_dict_key(&store->keys, rh_u32_at(&store->data, row));
    return rh_store_text_at(store, row);
}
