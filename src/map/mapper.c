#include "map/mapping.h"

#include <stdarg.h>
#include <stdio.h>

/* How many unwanted keys the matchers of one thread may learn. */
enum { KEY_ROOM = 16384 };

void rh_reject_set(rh_reject *reject, const char *reason, const char *column, const char *format,
                   ...)
{
    reject->reason = reason;
    reject->column = column;
    va_list args;
    va_start(args, format);
    vsnprintf(reject->error, sizeof reject->error, format, args);
    va_end(args);
}

rh_mapped rh_refuse_no_columns(rh_mapper *mapper, rh_reject *reject)
{
    mapper->counters.header_pass_skipped++;
    mapper->skipped_table = mapper->row.lane->plan->table->full_name;
    return rh_refuse(reject, "no_columns", NULL,
                     "no field fills a column of %s; check the table, or add --map COL=FIELD",
                     mapper->skipped_table);
}

/* Tables of the same columns share one, which then stays in the cache. */
static rh_matcher *matcher_for(rh_mapper *mapper, const rh_plan *plan)
{
    for (size_t i = 0; i < mapper->matcher_count; i++) {
        if (rh_matcher_serves(mapper->matchers[i], plan->wanted, plan->wanted_count,
                              !plan->keeps_payload))
            return mapper->matchers[i];
    }
    return *RH_PUSH(mapper->matchers, mapper->matcher_count) = rh_matcher_new(
               plan->wanted, plan->wanted_count, !plan->keeps_payload, &mapper->key_room);
}

rh_status rh_mapper_lane(rh_mapper *mapper, const rh_table *table, bool promoted, rh_lane **found,
                         rh_err *err)
{
    const rh_plan *plan;
    uint32_t number;
    RH_TRY(rh_router_plan(mapper->router, table, promoted, &plan, &number, err));
    while (mapper->lane_count <= number)
        *RH_PUSH(mapper->lanes, mapper->lane_count) = NULL;
    if (!mapper->lanes[number]) {
        rh_lane *lane = mapper->lanes[number] = rh_alloc(1, sizeof *lane);
        lane->plan = plan;
        lane->matcher = matcher_for(mapper, plan);
        lane->values = rh_alloc(plan->cell_count, sizeof *lane->values);
        lane->trials = rh_alloc(plan->cell_count, sizeof *lane->trials);
        lane->omitted = rh_alloc(plan->omittable.count, sizeof *lane->omitted);
        lane->periods = rh_alloc(plan->partition_count, sizeof *lane->periods);
        lane->plain = rh_alloc(plan->plain.count, sizeof *lane->plain);
        for (size_t i = 0; i < plan->plain.count; i++) {
            const uint32_t cell = plan->plain.items[i];
            lane->plain[i] = (rh_plain_cell){
                rh_matcher_hit(lane->matcher, plan->cells[cell].first_path), &lane->values[cell]};
        }
        lane->first_hits = rh_alloc(plan->read.count, sizeof *lane->first_hits);
        for (size_t i = 0; i < plan->read.count; i++)
            lane->first_hits[i] =
                rh_matcher_hit(lane->matcher, plan->cells[plan->read.items[i]].first_path);
    }
    *found = mapper->lanes[number];
    return RH_OK;
}

static void free_lane(rh_lane *lane)
{
    if (!lane)
        return;
    for (size_t i = 0; i < lane->plan->cell_count; i++) {
        if (lane->trials[i])
            rh_column_free(lane->trials[i]);
    }
    rh_blocks_free(lane->idle);
    rh_dict_free(&lane->block_keys);
    free(lane->blocks);
    free(lane->values);
    free(lane->trials);
    free(lane->omitted);
    free(lane->periods);
    free(lane->plain);
    free(lane->first_hits);
    rh_lane_forget_shapes(lane);
    free(lane);
}

rh_mapper *rh_mapper_new(rh_router *router, rh_block_sink *sink, void *context)
{
    rh_mapper *mapper = rh_alloc(1, sizeof *mapper);
    mapper->router = router;
    mapper->settings = router->settings;
    mapper->sink = sink;
    mapper->context = context;
    mapper->converter = rh_converter_new(router->settings);
    mapper->key_room = KEY_ROOM;
    mapper->route_matcher =
        rh_matcher_new(router->fields, router->field_count, false, &mapper->key_room);
    return mapper;
}

void rh_mapper_free(rh_mapper *mapper)
{
    if (!mapper)
        return;
    rh_blocks_free(mapper->first_open);
    for (size_t i = 0; i < mapper->lane_count; i++)
        free_lane(mapper->lanes[i]);
    free(mapper->lanes);
    for (size_t i = 0; i < mapper->matcher_count; i++)
        rh_matcher_free(mapper->matchers[i]);
    free(mapper->matchers);
    rh_run_table_free(mapper->run);
    free(mapper->routes);
    rh_converter_free(mapper->converter);
    rh_matcher_free(mapper->route_matcher);
    rh_dict_free(&mapper->route_keys);
    rh_arena_free(&mapper->route_names);
    rh_arena_free(&mapper->scratch);
    rh_buf *buffers[] = {&mapper->parts_read, &mapper->nodes, &mapper->caught, &mapper->text,
                         &mapper->key};
    for (size_t i = 0; i < RH_COUNT_OF(buffers); i++)
        rh_buf_free(buffers[i]);
    rh_findings_free(&mapper->findings);
    free(mapper);
}

void rh_mapper_begin(rh_mapper *mapper, rh_batch_id batch, uint64_t job)
{
    mapper->batch = batch;
    mapper->job = job;
    mapper->pace = (rh_run_pace){.stride = RH_RUN_RECORDS};
    mapper->load_time = (rh_time){batch.load_ms / 1000, (uint32_t)(batch.load_ms % 1000) * 1000000};
    if (mapper->key_room)
        return;
    /* The keys that filled the room may be of files long gone. */
    mapper->key_room = KEY_ROOM;
    rh_matcher_forget(mapper->route_matcher);
    for (size_t i = 0; i < mapper->matcher_count; i++)
        rh_matcher_forget(mapper->matchers[i]);
    for (size_t i = 0; i < mapper->lane_count; i++) {
        if (mapper->lanes[i])
            rh_lane_forget_shapes(mapper->lanes[i]);
    }
}

static bool is_unstored(rh_mapper *mapper, const rh_loose_field *field)
{
    const rh_node *node = field->node;
    if (mapper->row.kept_whole)
        return false;
    if (!field->wanted)
        return true;
    return rh_has_content(node) &&
           !memchr(rh_row_read_marks(mapper) + (node - mapper->row.record->root), 1, node->span);
}

void rh_count_unstored(rh_mapper *mapper, const rh_lane *lane, const rh_loose_field *field)
{
    uint32_t memo = 0;
    mapper->counters.fields_unstored++;
    rh_findings_count(&mapper->findings, field->memo ? field->memo : &memo,
                      RH_FINDING_UNSTORED_FIELD, rh_node_key(field->node),
                      lane->plan->table->full_name);
}

static void count_loose_fields(rh_mapper *mapper)
{
    const rh_buf *loose = &mapper->row.match->loose;
    const rh_loose_field *fields = (const rh_loose_field *)loose->data;
    for (size_t i = 0; i < loose->len / sizeof *fields; i++) {
        if (is_unstored(mapper, &fields[i]))
            rh_count_unstored(mapper, mapper->row.lane, &fields[i]);
    }
}

bool rh_row_is_expired(const rh_mapper *mapper, rh_lane *lane)
{
    const rh_ttl *ttl = &lane->plan->ttl;
    const rh_table_column *columns = lane->plan->table->columns;
    const rh_value *value = &lane->values[ttl->time.column - columns];
    rh_grain grain = ttl->time.grain;
    if (!value->has_time && ttl->origin.column) {
        value = &lane->values[ttl->origin.column - columns];
        grain = RH_MAX(grain, ttl->origin.grain);
    }
    if (!value->has_time)
        return false;
    if (lane->ttl_horizon_of != mapper->load_time.seconds) {
        lane->ttl_horizon_of = mapper->load_time.seconds;
        lane->ttl_horizon = rh_ttl_horizon(ttl, mapper->load_time.seconds);
    }
    const rh_zone *zone = lane->plan->table->server_zone;
    return value->time.seconds <= lane->ttl_horizon ||
           (grain != RH_GRAIN_VALUE && rh_grain_period(grain, value->time.seconds, zone) ==
                                           rh_grain_period(grain, lane->ttl_horizon, zone));
}

static void count_fallback(rh_mapper *mapper)
{
    const char *fault = mapper->row.bad_time ? mapper->row.time_fault_kind : NULL;
    uint32_t memo = 0;
    mapper->counters.timestamp_fallback++;
    rh_findings_count(&mapper->findings, fault ? &memo : &mapper->timeless_memo,
                      RH_FINDING_LOAD_TIME, rh_str_of(fault ? fault : "no field holds a time"),
                      NULL);
}

/* A misspelt field would otherwise leave its column empty without a word. */
void rh_count_unmet_map(rh_mapper *mapper, const rh_lane *lane, uint32_t cell)
{
    rh_findings_count(&mapper->findings, &lane->values[cell].memo, RH_FINDING_UNMET_MAP,
                      rh_str_of(lane->plan->cells[cell].spec.name), lane->plan->table->full_name);
}

static bool meets_map(const rh_row *row, const rh_cell_plan *cell)
{
    for (uint32_t i = 0; i < cell->mapped_paths; i++) {
        if (row->match->hits[cell->first_path + i].node)
            return true;
    }
    return false;
}

static void count_row(rh_mapper *mapper)
{
    const rh_row *row = &mapper->row;
    if (row->fell_back)
        count_fallback(mapper);
    const rh_cell_list mapped = row->lane->plan->mapped;
    for (size_t i = 0; i < mapped.count; i++) {
        if (!meets_map(row, &row->lane->plan->cells[mapped.items[i]]))
            rh_count_unmet_map(mapper, row->lane, mapped.items[i]);
    }
    mapper->counters.values_caught += row->caught_count;
    mapper->counters.syslog_odd_header += row->record->odd_header;
    if (row->lane->plan->ttl.time.column)
        mapper->counters.rows_expired += rh_row_is_expired(mapper, row->lane);
    if (row->route->landed)
        rh_findings_count(&mapper->findings, &row->route->memo, RH_FINDING_UNROUTED, row->source,
                          row->route->destination);
    count_loose_fields(mapper);
}

rh_mapped rh_mapper_map(rh_mapper *mapper, const rh_record *record, const char *file,
                        uint32_t number, bool keep, rh_reject *reject, rh_err *err)
{
    rh_mapped outcome = rh_row_route(mapper, record, reject, err);
    if (outcome != RH_MAPPED_ROW)
        return outcome;
    mapper->row.file = file;
    mapper->row.number = number;
    if (mapper->row.lane->plan->window_time != RH_NO_CELL && !rh_row_is_in_window(mapper))
        return RH_MAPPED_FILTERED;
    outcome = rh_row_resolve(mapper, reject, err);
    if (outcome == RH_MAPPED_ROW)
        outcome = rh_row_store(mapper, keep, reject);
    if (outcome == RH_MAPPED_ROW)
        count_row(mapper);
    return outcome;
}

rh_mapped rh_mapper_add(rh_mapper *mapper, const rh_record *record, const char *file,
                        uint32_t number, rh_reject *reject, rh_err *err)
{
    const rh_mapped outcome = rh_mapper_map(mapper, record, file, number, true, reject, err);
    const rh_settings *settings = mapper->settings;
    if (outcome == RH_MAPPED_HELD && settings->pending_max_age > 0 &&
        rh_line_is_due(&mapper->router->next_held_line))
        rh_log(&settings->log, RH_LOG_WARN,
               "there is no table %s: a load waits %g s for it, then rejects its records; create "
               "it, or use --table or --create",
               reject->destination, settings->pending_max_age);
    return outcome;
}

static void log_losses(rh_mapper *mapper)
{
    const rh_logger *log = &mapper->settings->log;
    if (mapper->counters.header_pass_skipped && rh_line_is_due(&mapper->router->next_skipped_line))
        rh_log(log, RH_LOG_ERROR, "%s: records are rejected because no field fills a column",
               mapper->skipped_table);
    if (mapper->counters.fields_unstored && rh_line_is_due(&mapper->router->next_unstored_line)) {
        mapper->text.len = 0;
        const char *table = rh_findings_list_unstored(&mapper->findings, &mapper->text);
        if (table)
            rh_log(log, RH_LOG_WARN, "%s has no column for the fields %s", table,
                   rh_buf_text(&mapper->text));
    }
}

void rh_mapper_collect(rh_mapper *mapper, rh_counters *counters, rh_finding_sink *sink,
                       void *context)
{
    log_losses(mapper);
#define RH_ADD_COUNTER(name, meaning) counters->name += mapper->counters.name;
    RH_COUNTERS(RH_ADD_COUNTER)
#undef RH_ADD_COUNTER
    mapper->counters = (rh_counters){0};
    rh_findings_drain(&mapper->findings, sink, context);
}
