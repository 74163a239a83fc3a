/* From the fields that were found to a value for every cell. */
#include "map/mapping.h"

#include "base/json_text.h"

#include <inttypes.h>
#include <stdio.h>

static void set_node(rh_value *value, const rh_node *node)
{
    value->node = node;
    value->kind = node ? RH_VALUE_NODE : RH_VALUE_ABSENT;
}

static const rh_node *number_node(rh_mapper *mapper, uint64_t number)
{
    char digits[24];
    snprintf(digits, sizeof digits, "%" PRIu64, number);
    rh_node *node = rh_row_text_node(mapper, rh_str_of(digits));
    node->kind = RH_NUMBER;
    node->flags = RH_NODE_INTEGER;
    return node;
}

static const rh_node *row_id_node(rh_mapper *mapper)
{
    const rh_uuid id = rh_row_id(mapper->batch, mapper->row.number);
    char text[40];
    snprintf(text, sizeof text, "%08x-%04x-%04x-%04x-%012" PRIx64, (uint32_t)(id.high >> 32),
             (uint16_t)(id.high >> 16), (uint16_t)id.high, (uint16_t)(id.low >> 48),
             id.low << 16 >> 16);
    return rh_row_text_node(mapper, rh_str_of(text));
}

static const rh_node *load_time_node(rh_mapper *mapper, const rh_type *type)
{
    if (type->kind <= RH_TYPE_DECIMAL)
        return number_node(mapper, (uint64_t)mapper->load_time.seconds);
    char text[RH_TIME_TEXT_MAX];
    return rh_row_text_node(mapper, (rh_str){text, rh_time_format(mapper->load_time, 3, text)});
}

static const rh_node *payload_text_node(rh_mapper *mapper)
{
    const rh_record *record = mapper->row.record;
    if (!record->raw.len) {
        mapper->text.len = 0;
        rh_json_write_node(&mapper->text, record->root);
        return rh_row_text_node(mapper, rh_buf_str(&mapper->text));
    }
    rh_node *node = rh_arena_alloc(&mapper->scratch, sizeof *node);
    *node = rh_string_node(record->raw);
    node->flags = record->kind == RH_RECORD_SYSLOG ? RH_NODE_BYTES : 0;
    return node;
}

static const rh_node *fallback_node(rh_mapper *mapper, const rh_cell_plan *cell)
{
    const rh_record *record = mapper->row.record;
    /* A replayed record stays known by where it was first read. */
    const rh_letter *origin = record->letter && record->letter->file.len ? record->letter : NULL;
    switch (cell->fallback.kind) {
    case RH_ELSE_NOW:
        return load_time_node(mapper, cell->spec.type);
    case RH_ELSE_UUID:
        return row_id_node(mapper);
    case RH_ELSE_SOURCE:
        return rh_row_text_node(mapper, rh_default_source(mapper->settings, record));
    case RH_ELSE_ORG:
        return rh_row_text_node(mapper, rh_default_org(mapper->settings, record));
    case RH_ELSE_FILE_NAME:
        return rh_row_text_node(mapper, origin ? origin->file : rh_str_of(mapper->row.file));
    case RH_ELSE_LINE_NUMBER:
        return number_node(mapper, origin ? origin->line : record->line);
    case RH_ELSE_JOB_ID:
        return number_node(mapper, mapper->job);
    case RH_ELSE_SYSLOG_LINE:
        if (record->kind != RH_RECORD_SYSLOG)
            return NULL;
        mapper->row.filled = mapper->row.kept_whole = true;
        return payload_text_node(mapper);
    default:
        return cell->fallback.literal;
    }
}

static void fall_back(rh_mapper *mapper, const rh_cell_plan *cell, rh_value *value)
{
    if (cell->fallback.kind == RH_ELSE_NOW && rh_type_is_time(cell->spec.type)) {
        value->kind = RH_VALUE_TIME;
        value->time = mapper->load_time;
    } else if (cell->fallback.kind == RH_ELSE_UUID && cell->spec.type->kind == RH_TYPE_UUID) {
        value->kind = RH_VALUE_ROW_ID;
    } else {
        set_node(value, fallback_node(mapper, cell));
    }
}

static bool takes(const rh_mapper *mapper, const rh_cell_plan *cell, const rh_node *field)
{
    if (cell->takes == RH_TAKES_NAME)
        return rh_is_own_name(mapper->row.record, field);
    return field->kind != RH_NULL &&
           (field->len || field->kind != RH_STRING || cell->takes == RH_TAKES_ANY);
}

static void read_fields(rh_mapper *mapper, const rh_cell_plan *cell, rh_value *value)
{
    const rh_node *null = NULL;
    for (uint32_t i = 0; i < cell->path_count; i++) {
        const rh_node *field = mapper->row.match->hits[cell->first_path + i].node;
        if (!field)
            continue;
        if (takes(mapper, cell, field)) {
            mapper->row.filled = true;
            set_node(value, value->field = field);
            return;
        }
        mapper->row.filled |= cell->takes != RH_TAKES_NAME;
        null = field->kind == RH_NULL ? field : null;
    }
    set_node(value, cell->array_count ? rh_row_gather_elements(mapper, cell) : NULL);
    if (value->node)
        mapper->row.filled = true;
    else if (cell->fallback.kind != RH_ELSE_NOTHING)
        fall_back(mapper, cell, value);
    /* `| null` asks for no value, where a null that was read asks for NULL. */
    if (null && value->kind == RH_VALUE_ABSENT &&
        !(cell->fallback.kind == RH_ELSE_NOTHING && cell->fallback.text))
        set_node(value, value->field = null);
}

static void read_event_time(rh_mapper *mapper, const rh_cell_plan *cell, rh_value *value)
{
    rh_row *row = &mapper->row;
    value->kind = RH_VALUE_TIME;
    value->node = value->field =
        rh_row_event_time(mapper, cell, mapper->load_time.seconds, &value->time);
    row->filled |= value->field || row->bad_time;
    if (value->field) {
        row->bad_time = NULL;
        return;
    }
    row->fell_back = cell->fallback.kind == RH_ELSE_NOW;
    fall_back(mapper, cell, value);
}

static void resolve_cell(rh_mapper *mapper, const rh_cell_plan *cell, rh_value *value)
{
    value->node = value->field = NULL;
    value->kind = RH_VALUE_ABSENT;
    switch (cell->fill) {
    case RH_FILL_FIELDS:
        read_fields(mapper, cell, value);
        break;
    case RH_FILL_EVENT_TIME:
        read_event_time(mapper, cell, value);
        break;
    case RH_FILL_PAYLOAD:
    case RH_FILL_PAYLOAD_TEXT:
        mapper->row.filled = true;
        set_node(value, cell->fill == RH_FILL_PAYLOAD ? mapper->row.record->root
                                                      : payload_text_node(mapper));
        break;
    case RH_FILL_UNSUPPORTED:
        read_fields(mapper, cell, value);
        if (value->node && value->node->kind != RH_NULL)
            mapper->row.unsupported = cell;
        break;
    default:
        value->kind = RH_VALUE_NULL;
    }
}

static void resolve_cells(rh_mapper *mapper)
{
    const rh_plan *plan = mapper->row.lane->plan;
    const rh_cell_plan *const cells = plan->cells;
    const rh_hit *const hits = mapper->row.match->hits;
    rh_value *const values = mapper->row.lane->values;
    uintptr_t found = 0;
    const rh_plain_cell *plain = mapper->row.lane->plain;
    for (const rh_plain_cell *end = plain + plan->plain.count; plain < end; plain++) {
        const rh_node *field = plain->hit->node;
        rh_value *value = plain->value;
        value->node = value->field = field;
        value->kind = field ? RH_VALUE_NODE : RH_VALUE_ABSENT;
        found |= (uintptr_t)field;
    }
    bool filled = found;
    for (const uint32_t *at = plan->ruled.items, *end = at + plan->ruled.count; at < end; at++) {
        const rh_cell_plan *cell = &cells[*at];
        rh_value *value = &values[*at];
        const rh_node *field = hits[cell->first_path].node;
        if (RH_LIKELY(cell->direct && rh_has_content(field))) {
            value->node = value->field = field;
            value->kind = RH_VALUE_NODE;
            filled = true;
        } else {
            resolve_cell(mapper, cell, value);
        }
    }
    mapper->row.filled |= filled;
}

static void drop_tags(rh_mapper *mapper)
{
    const rh_lane *lane = mapper->row.lane;
    const rh_node *tags = lane->values[lane->plan->dropped_tags].field;
    for (size_t i = 0; tags && i < lane->plan->cell_count; i++) {
        if (lane->plan->cells[i].fill == RH_FILL_PAYLOAD)
            lane->values[i].node = rh_row_without(mapper, tags);
    }
}

static bool has_elements(const rh_value *value, uint32_t *count)
{
    if (value->kind != RH_VALUE_NODE || value->node->kind == RH_NULL)
        return false;
    *count = value->node->kind == RH_ARRAY ? value->node->len : 1;
    return true;
}

/* An array with no value gets as many defaults as the others have elements. */
static void level_nest(rh_mapper *mapper, rh_cell_list nest)
{
    const rh_lane *lane = mapper->row.lane;
    uint32_t longest = 0, count;
    for (size_t i = 0; i < nest.count; i++) {
        if (has_elements(&lane->values[nest.items[i]], &count))
            longest = RH_MAX(longest, count);
    }
    for (size_t i = 0; i < nest.count; i++) {
        const rh_cell_plan *cell = &lane->plan->cells[nest.items[i]];
        rh_value *value = &lane->values[nest.items[i]];
        value->nest_length = cell->spec.has_default || cell->omittable ? 0 : longest;
        if (!has_elements(value, &count)) {
            if (value->nest_length)
                set_node(value, rh_row_nulls(mapper, longest));
        } else if (count != longest) {
            value->kind = RH_VALUE_FAULT;
            value->fault = "the arrays of one Nested column differ in length";
        }
    }
}

/* Gives a cell that the TTL needs and that has no value, or NULL. */
static const rh_cell_plan *read_instants(rh_mapper *mapper)
{
    const rh_lane *lane = mapper->row.lane;
    const rh_plan *plan = lane->plan;
    const rh_cell_plan *lacking = NULL;
    for (size_t i = 0; i < plan->timed.count; i++) {
        const rh_cell_plan *cell = &plan->cells[plan->timed.items[i]];
        rh_value *value = &lane->values[plan->timed.items[i]];
        const bool is_given = value->kind == RH_VALUE_NODE && value->node->kind != RH_NULL;
        if (is_given && rh_convert_time(mapper->converter, &cell->spec, value->node, &value->time))
            value->kind = RH_VALUE_TIME;
        value->has_time = value->kind == RH_VALUE_TIME;
        if (cell->feeds_ttl && !value->has_time &&
            (!is_given || rh_row_try_cell(mapper, plan->timed.items[i]) != RH_CELL_BAD))
            lacking = cell;
    }
    if (plan->ttl_epoch != RH_NO_CELL) {
        const rh_node *epoch = lane->values[plan->ttl_epoch].node;
        if (!epoch || epoch->kind == RH_NULL)
            lacking = &plan->cells[plan->ttl_epoch];
    }
    return lacking;
}

static rh_mapped judge(rh_mapper *mapper, const rh_cell_plan *timeless, rh_reject *reject,
                       rh_err *err)
{
    const rh_row *row = &mapper->row;
    const rh_plan *plan = row->lane->plan;
    if (row->unsupported) {
        const char *name = row->unsupported->spec.name;
        rh_err_set(
            err, RH_USAGE,
            "%s, column %s: type %s cannot be filled; add --exclude '%s' or --map '%s=sql: ...'",
            plan->table->full_name, name, row->unsupported->column->type, name, name);
        return RH_MAPPED_FAILURE;
    }
    if (plan->org != RH_NO_CELL && row->match->hits[plan->cells[plan->org].first_path].contested)
        return rh_refuse_org_twice(mapper->settings, reject);
    if (!row->filled && plan->needs_field)
        return rh_refuse_no_columns(mapper, reject);
    if (row->bad_time && mapper->settings->invalid_action == RH_INVALID_REJECT)
        return rh_refuse(reject, "bad_time", plan->cells[plan->event_time].spec.name, "%s",
                         row->time_fault);
    if (timeless)
        return rh_refuse(reject, "no_time", timeless->spec.name,
                         "no value, and as 1970 the table's TTL would delete the row at once; add "
                         "--map '%s=FIELD'",
                         timeless->spec.name);
    return RH_MAPPED_ROW;
}

rh_mapped rh_row_resolve(rh_mapper *mapper, rh_reject *reject, rh_err *err)
{
    const rh_lane *lane = mapper->row.lane;
    const rh_plan *plan = lane->plan;
    mapper->parts_read.len = 0;
    resolve_cells(mapper);
    if (plan->dropped_tags != RH_NO_CELL)
        drop_tags(mapper);
    for (size_t i = 0; i < plan->nest_count; i++)
        level_nest(mapper, plan->nests[i]);
    if (plan->catch_all != RH_NO_CELL) {
        const rh_node *leftovers = rh_row_leftovers(mapper);
        set_node(&lane->values[plan->catch_all], leftovers);
        mapper->row.filled |= leftovers->len > 0;
    }
    return judge(mapper, read_instants(mapper), reject, err);
}
