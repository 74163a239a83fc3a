#include "clickhouse/facts.h"

#include "base/dict.h"
#include "clickhouse/tokens.h"
#include "clickhouse/window.h"

#include <xxhash.h>

/* Judged by the functions that it calls: those that are usual in keys accept every value. */
static bool may_throw(rh_str expression)
{
    static const char *const harmless[] = {
        "toStartOf", "toYYYY",     "toDate",       "toUnixTimestamp",
        "toMonday",  "toHour",     "toYear",       "toMonth",
        "toString",  "toInterval", "cityHash",     "sipHash",
        "xx",        "intHash",    "farm",         "murmurHash",
        "tuple",     "lower",      "upper",        "mapKeys",
        "mapValues", "coalesce",   "ifNull",       "assumeNotNull",
        "length",    "substring",  "JSONAllPaths", "count",
        "sum",       "min",        "max",          "uniq",
        NULL};
    for (rh_token token; rh_token_next(&expression, &token);)
        if (token.kind == RH_TOKEN_CALL && !rh_token_begins_with_any(token, harmless))
            return true;
    return false;
}

/* These expressions are evaluated for one part while the parts before it are already committed. */
static bool a_row_may_fail_between_parts(const rh_described *described)
{
    const rh_table *table = &described->table;
    const rh_str definition = rh_str_of(described->definition);
    if (!*table->partition_key)
        return false;
    for (rh_str index = definition; (index = rh_sql_after(index, RH_TOKEN_WORD, "INDEX")).ptr;)
        if (may_throw(rh_sql_until(index, "TYPE")))
            return true;
    return may_throw(rh_str_of(table->sorting_key)) || may_throw(rh_table_ttl(table)) ||
           may_throw(rh_sql_until(rh_sql_after(definition, RH_TOKEN_WORD, "PROJECTION"), "ENGINE"));
}

static bool is_memory_or_log(const rh_table *table)
{
    return rh_engine_is(table, "Memory") ||
           rh_str_ends_with(rh_str_of(table->engine), RH_STR("Log"));
}

bool rh_is_atomic(const rh_described *described)
{
    const rh_table *table = &described->table;
    if (described->views.count)
        return false;
    if (rh_engine_is_merge_tree(table))
        return !a_row_may_fail_between_parts(described);
    return is_memory_or_log(table) || rh_engine_is(table, "Null");
}

uint64_t rh_definition_hash(const rh_described *described)
{
    const char *uuid = described->table.uuid, *definition = described->definition;
    return XXH3_64bits_withSeed(definition, strlen(definition), XXH3_64bits(uuid, strlen(uuid)));
}

static bool numbers_its_blocks(const rh_described *described)
{
    return rh_engine_is_merge_tree(&described->table) &&
           !rh_engine_is_replicated(&described->table);
}

static bool keeps_every_row(const rh_described *described)
{
    return strcmp(described->table.engine, "MergeTree") == 0 &&
           !rh_table_ttl(&described->table).ptr;
}

static rh_status read_last_blocks(rh_asker *asker, const rh_description *description, rh_err *err)
{
    rh_dict numbers = {0};
    rh_buf wanted = {0};
    for (size_t i = 0; i < description->table_count; i++) {
        const rh_described *described = &description->tables[i];
        rh_dict_add(&numbers, rh_str_of(described->table.name));
        if (numbers_its_blocks(described) && !described->has_no_rows)
            rh_buf_printf(&wanted, "%s%s", wanted.len ? ", " : "",
                          rh_asker_string(asker, described->table.name));
    }
    rh_rows rows = {0};
    rh_status status = RH_OK;
    if (wanted.len)
        status = rh_ask(asker, &rows, err,
                        "SELECT [table, toString(max(max_block_number)), toString(sum(rows))]"
                        " FROM system.parts"
                        " WHERE database = %s AND table IN (%s) AND active GROUP BY table",
                        rh_asker_string(asker, description->database), rh_buf_text(&wanted));
    for (size_t i = 0; i < rows.count && rows.items[i].count == 3; i++) {
        const uint32_t number = rh_dict_find(&numbers, rh_str_of(rows.items[i].items[0]));
        if (number == RH_DICT_MISSING)
            continue;
        rh_described *described = &description->tables[number];
        described->facts.last_block = strtoull(rows.items[i].items[1], NULL, 10);
        if (keeps_every_row(described))
            described->facts.rows = strtoull(rows.items[i].items[2], NULL, 10);
    }
    rh_buf_free(&wanted);
    rh_dict_free(&numbers);
    return status;
}

rh_status rh_facts_fill(rh_asker *asker, const rh_description *description, rh_err *err)
{
    /* With several, the rows and blocks that one of them holds say nothing about the others. */
    const bool one_server = rh_server_endpoint_count(asker->server) == 1;
    for (size_t i = 0; i < description->table_count; i++) {
        rh_described *described = &description->tables[i];
        const rh_table *table = &described->table;
        const bool empty = one_server && described->has_no_rows;
        const bool keeps_a_row = is_memory_or_log(table) || rh_engine_is(table, "MergeTree") ||
                                 rh_engine_is(table, "ReplacingMergeTree");
        described->facts =
            (rh_table_facts){.atomic = rh_is_atomic(described),
                             .definition = rh_definition_hash(described),
                             .empty = empty && (keeps_a_row || rh_engine_is_merge_tree(table)),
                             .rows = empty && keeps_every_row(described) ? 0 : RH_UNKNOWN,
                             .known_empty = empty && keeps_a_row && !rh_table_ttl(table).ptr,
                             .last_block = empty && numbers_its_blocks(described) ? 0 : RH_UNKNOWN};
    }
    return one_server ? read_last_blocks(asker, description, err) : RH_OK;
}

static bool may_keep_last_row(const rh_reached *reached)
{
    const rh_table *table = &reached->described->table;
    if (!rh_reached_stores(reached) || is_memory_or_log(table))
        return false;
    if (rh_engine_is(table, "AggregatingMergeTree") || rh_engine_is(table, "SummingMergeTree"))
        return strstr(reached->described->definition, "anyLast");
    /* An engine that is not known here may be a key-value store, or pass its rows on. */
    return !rh_engine_is(table, "MergeTree") &&
           !rh_engine_is(table, "VersionedCollapsingMergeTree");
}

static rh_order_need order_need_of(const rh_reach *reach)
{
    if (reach->unseen)
        return RH_ORDER_OF_INPUT;
    for (const rh_reached *at = reach->first->next; at; at = at->next)
        if (may_keep_last_row(at))
            return RH_ORDER_OF_INPUT;
    return may_keep_last_row(reach->first) ? RH_ORDER_BY_KEY : RH_ORDER_FREE;
}

rh_status rh_facts_follow(rh_asker *asker, rh_described *described, rh_err *err)
{
    rh_reach reach;
    RH_TRY(rh_reach_follow(asker, described, &reach, err));
    described->table.order_need = order_need_of(&reach);
    return rh_window_of_reach(asker, &reach, &described->facts.window, err);
}

rh_table_facts rh_catalog_facts(const rh_table *table)
{
    return ((const rh_described *)table)->facts;
}
