#include "column/as_json.h"
#include "column/contents.h"
#include "column/scalar.h"

static rh_column *new_column(rh_store_family family)
{
    rh_column *column = rh_alloc(1, sizeof *column);
    column->family = family;
    rh_store_init(&column->store, family.spec->type, &column->family);
    column->store.defaults = family.spec->has_default ? &column->defaults : NULL;
    return column;
}

rh_column *rh_column_new(const rh_column_spec *spec, rh_insert_format format)
{
    return new_column((rh_store_family){.spec = spec, .format = format});
}

rh_column *rh_column_new_small(const rh_column_spec *spec, rh_insert_format format)
{
    return new_column((rh_store_family){.spec = spec, .format = format, .small = true});
}

void rh_column_free(rh_column *column)
{
    if (!column)
        return;
    rh_store_free(&column->store);
    rh_buf_free(&column->defaults);
    free(column);
}

rh_cell rh_column_add(rh_column *column, const rh_node *value, rh_converter *converter)
{
    return rh_store_add(&column->store, value, converter);
}

static bool may_hold_time(const rh_type *type)
{
    for (size_t i = 0; i < type->child_count; i++) {
        if (may_hold_time(&type->children[i]))
            return true;
    }
    return rh_type_is_time(type) || type->kind == RH_TYPE_JSON || type->kind == RH_TYPE_DYNAMIC;
}

size_t rh_column_add_each(rh_column *column, const rh_record *records, rh_values values,
                          rh_converter *converter)
{
    rh_store *store = &column->store;
    if (records->kind != RH_RECORD_SYSLOG || !may_hold_time(store->type))
        return store->add.each(store, values, converter);
    /* The converter knows one stamp at a time. */
    for (size_t i = 0; i < values.count; i++) {
        converter->stamp = records[i].stamp;
        if (!store->add.each(store, (rh_values){values.items + i, 1}, converter))
            return i;
    }
    return values.count;
}

size_t rh_column_add_times(rh_column *column, const rh_time *times, size_t count)
{
    return rh_store_add_times(&column->store, times, count);
}

rh_cell rh_column_add_time(rh_column *column, rh_time time, rh_converter *converter)
{
    if (RH_LIKELY(rh_store_add_times(&column->store, &time, 1)))
        return RH_CELL_VALUE;
    char bytes[RH_TIME_TEXT_MAX];
    const rh_node text = rh_string_node((rh_str){bytes, rh_time_format(time, 0, bytes)});
    rh_misfit(converter, &text, column->store.type);
    return RH_CELL_BAD;
}

void rh_column_add_uuid(rh_column *column, rh_uuid uuid)
{
    rh_store_add_words(&column->store, uuid.high, uuid.low);
}

void rh_column_add_absent(rh_column *column)
{
    rh_store_add_absent(&column->store);
}

bool rh_column_asks_for_default(const rh_column *column)
{
    for (size_t i = 0; i < column->defaults.len; i++)
        if (column->defaults.data[i])
            return true;
    return false;
}

void rh_column_add_null(rh_column *column)
{
    rh_store_add_empty(&column->store);
}

void rh_column_keep_rows(rh_column *column, size_t rows)
{
    rh_store_truncate(&column->store, (uint32_t)rows);
    column->defaults.len = RH_MIN(column->defaults.len, rows);
}

void rh_column_drop_last(rh_column *column)
{
    rh_column_keep_rows(column, column->store.rows - 1);
}

void rh_column_reset(rh_column *column)
{
    rh_column_keep_rows(column, 0);
}

size_t rh_column_bytes(const rh_column *column)
{
    return rh_store_bytes(&column->store);
}

void rh_column_show(rh_column *column, size_t row, rh_buf *out)
{
    rh_store *store = &column->store;
    const size_t start = out->len;
    if (rh_marks_get(&store->nulls, (uint32_t)row)) {
        rh_buf_add_text(out, "NULL");
    } else if (store->type->kind == RH_TYPE_STRING) {
        rh_buf_add_str(out, rh_store_bytes_at(store, (uint32_t)row));
    } else {
        rh_store_write_json(store, (uint32_t)row, out);
        if (out->data[start] == '"') {
            out->len -= 2;
            memmove(out->data + start, out->data + start + 1, out->len - start);
        }
    }
}

bool rh_column_can_default(const rh_column_spec *spec, rh_insert_format format)
{
    if (!spec->has_default || format == RH_FORMAT_ROW_BINARY || format == RH_FORMAT_JSON_EACH_ROW)
        return true;
    return !rh_type_holds_null(spec->type) &&
           (format != RH_FORMAT_NATIVE || spec->type->kind < RH_TYPE_ARRAY);
}

static bool survives_text(const rh_type *type, const rh_column_spec *spec)
{
    for (size_t i = 0; i < type->child_count; i++) {
        if (!survives_text(&type->children[i], spec))
            return false;
    }
    if (type->kind == RH_TYPE_JSON)
        return !spec->infer_dates && spec->server_version >= RH_SERVER_JSON_PATH_LIMIT;
    /* A key must be in quotes, and a Bool must not. */
    if (type->kind == RH_TYPE_MAP)
        return type->children[0].kind != RH_TYPE_BOOL;
    return type->kind != RH_TYPE_DYNAMIC && type->kind != RH_TYPE_VARIANT;
}

bool rh_column_survives_text(const rh_column_spec *spec)
{
    return survives_text(spec->type, spec);
}

static bool skips_paths(const rh_type *type)
{
    for (size_t i = 0; i < type->child_count; i++) {
        if (skips_paths(&type->children[i]))
            return true;
    }
    return type->skipped_paths.count > 0;
}

bool rh_column_skips_paths(const rh_column_spec *spec)
{
    return skips_paths(spec->type);
}
