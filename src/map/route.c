/* Which table a record goes to. Its text only ever picks among tables that exist. */
#include "map/mapping.h"

enum { MOST_ROUTES = 4096, LONGEST_SOURCE = 512 };

/* What a route's name is. */
typedef enum { BY_SOURCE, BY_TABLE, BY_FULL_NAME } route_kind;

rh_str rh_default_org(const rh_settings *settings, const rh_record *record)
{
    /* An envelope's org is a copy of `_org_id`, which need not be the field in use. */
    const rh_letter *letter = record->letter;
    if (letter && letter->org_id.len &&
        (letter->promoted || strcmp(settings->org_id_field, "_org_id") == 0))
        return letter->org_id;
    return rh_str_of(settings->default_org_id);
}

/* Empty if nothing names one. */
static rh_str given_source(const rh_settings *settings, const rh_record *record)
{
    const rh_letter *letter = record->letter;
    if (settings->source)
        return rh_str_of(settings->source);
    if (letter && letter->source_name.len)
        return letter->source_name;
    if (!letter || !letter->topic.len)
        return record->kind == RH_RECORD_SYSLOG ? RH_STR("syslog") : RH_STR("");
    for (size_t i = 0; i < settings->topic_suffixes.count; i++) {
        const rh_str suffix = rh_str_of(settings->topic_suffixes.items[i]);
        if (letter->topic.len > suffix.len && rh_str_ends_with(letter->topic, suffix))
            return (rh_str){letter->topic.ptr, letter->topic.len - suffix.len};
    }
    return letter->topic;
}

rh_str rh_default_source(const rh_settings *settings, const rh_record *record)
{
    const rh_str source = given_source(settings, record);
    return source.len ? source : RH_STR("file");
}

bool rh_is_own_name(const rh_record *record, const rh_node *field)
{
    /* A syslog record's `_source` is the parser's, and yields to --source. */
    return field && field->kind == RH_STRING && field->len &&
           !(record->kind == RH_RECORD_SYSLOG &&
             rh_str_equal(rh_node_key(field), RH_STR("_source")));
}

rh_mapped rh_refuse_org_twice(const rh_settings *settings, rh_reject *reject)
{
    return rh_refuse(reject, "duplicate_org", "_org_id",
                     "the record gives %s twice, so its tenant is uncertain; remove one",
                     settings->org_id_field);
}

static bool is_allowed(const rh_settings *settings, const char *table)
{
    for (size_t i = 0; i < settings->allowed_tables.count; i++) {
        if (strcmp(settings->allowed_tables.items[i], table) == 0)
            return true;
    }
    return !settings->allowed_tables.count;
}

static rh_status aim(rh_mapper *mapper, const char *database, const char *name, bool promoted,
                     rh_route *route, rh_err *err)
{
    const rh_table_finder finder = mapper->router->finder;
    const rh_table *table;
    RH_TRY(finder.find(finder.context, database, name, &table, err));
    if (!table)
        return RH_OK;
    route->destination = table->full_name;
    return rh_mapper_lane(mapper, table, promoted, &route->lane, err);
}

/* "database.table" to its table; *database gets the rest. */
static rh_str split_full_name(rh_str full_name, rh_str *database)
{
    const char *dot = full_name.len ? memchr(full_name.ptr, '.', full_name.len) : NULL;
    *database = (rh_str){full_name.ptr, dot ? (size_t)(dot - full_name.ptr) : 0};
    return dot ? (rh_str){dot + 1, full_name.len - database->len - 1} : RH_STR("");
}

static rh_status find_route(rh_mapper *mapper, route_kind kind, const char *database, rh_str name,
                            bool promoted, rh_route *route, rh_err *err)
{
    const rh_settings *settings = mapper->settings;
    if (kind == BY_FULL_NAME) {
        rh_str own_database;
        name = split_full_name(name, &own_database);
        database = rh_arena_copy(&mapper->scratch, own_database).ptr;
    }
    const char *mapped = kind == BY_SOURCE ? rh_pairs_find(settings->source_to_table, name) : NULL;
    const char *table =
        name.len ? rh_arena_copy(&mapper->scratch, name).ptr : settings->default_table;
    const bool is_name = name.len < LONGEST_SOURCE && !memchr(name.ptr, '\0', name.len);
    table = mapped ? mapped : table;

    mapper->text.len = 0;
    rh_buf_printf(&mapper->text, "%s.%s", database, table);
    *route = (rh_route){
        .destination = rh_arena_copy(&mapper->route_names, rh_buf_str(&mapper->text)).ptr,
        .may_appear =
            is_name && (!name.len || kind == BY_FULL_NAME || is_allowed(settings, table))};
    if (route->may_appear)
        RH_TRY(aim(mapper, database, table, promoted, route, err));
    if (route->lane || kind == BY_FULL_NAME || settings->missing_table == RH_MISSING_HOLD)
        return RH_OK;
    route->landed = route->may_appear = true;
    return aim(mapper, database, settings->default_table, promoted, route, err);
}

static rh_status recall_route(rh_mapper *mapper, route_kind kind, const char *database, rh_str name,
                              bool promoted, rh_err *err)
{
    name.len = RH_MIN(name.len, LONGEST_SOURCE);
    mapper->row.source = name;
    rh_buf *key = &mapper->key;
    key->len = 0;
    /* Most keys are then short enough for the quick look-up. */
    const bool is_default = database == mapper->settings->default_db;
    rh_buf_add_byte(key, (int)kind * 4 + promoted * 2 + is_default);
    if (!is_default)
        rh_buf_add(key, &database, sizeof database);
    rh_buf_add_str(key, name);
    uint32_t number = rh_dict_find_padded(&mapper->route_keys, rh_buf_str(key));
    if (number == RH_DICT_MISSING) {
        if (mapper->route_keys.count == MOST_ROUTES) {
            rh_dict_truncate(&mapper->route_keys, 0);
            rh_arena_reset(&mapper->route_names);
        }
        rh_route route;
        RH_TRY(find_route(mapper, kind, database, name, promoted, &route, err));
        number = rh_dict_add(&mapper->route_keys, rh_buf_str(key));
        mapper->routes = rh_grow(mapper->routes, number, sizeof route);
        mapper->routes[number] = route;
    }
    mapper->row.route = &mapper->routes[number];
    return RH_OK;
}

static const char *database_of(const rh_mapper *mapper, const rh_node *org)
{
    const rh_router *router = mapper->router;
    if (!router->orgs.count)
        return mapper->settings->default_db;
    const bool is_named = org && org->kind != RH_NULL && org->kind < RH_ARRAY && org->len;
    const uint32_t number = rh_dict_find(
        &router->orgs,
        is_named ? rh_node_text(org) : rh_default_org(mapper->settings, mapper->row.record));
    return number == RH_DICT_MISSING ? mapper->settings->default_db : router->org_databases[number];
}

static bool is_another_orgs(const rh_mapper *mapper, rh_str database, const char *own)
{
    if (rh_str_equal(database, rh_str_of(own)) ||
        rh_str_equal(database, rh_str_of(mapper->settings->default_db)))
        return false;
    for (uint32_t i = 0; i < mapper->router->orgs.count; i++) {
        if (rh_str_equal(database, rh_str_of(mapper->router->org_databases[i])))
            return true;
    }
    return false;
}

static rh_status take_chosen_route(rh_mapper *mapper, bool promoted, rh_err *err)
{
    const rh_table *table = mapper->router->chosen;
    rh_route *route = mapper->row.route = &mapper->chosen_routes[promoted];
    route->destination = table->full_name;
    return route->lane ? RH_OK : rh_mapper_lane(mapper, table, promoted, &route->lane, err);
}

static rh_status take_route(rh_mapper *mapper, const rh_hit *hits, const char *database,
                            bool promoted, rh_err *err)
{
    const rh_record *record = mapper->row.record;
    const rh_letter *letter = record->letter;
    if (mapper->router->chosen)
        return take_chosen_route(mapper, promoted, err);
    if (letter && letter->chosen_table.len)
        return recall_route(mapper, BY_FULL_NAME, "", letter->chosen_table, promoted, err);
    /* A row has lost the fields that routed it, and has the columns of where it was going. */
    rh_str old_database;
    const rh_str table =
        promoted ? split_full_name(letter->destination, &old_database) : RH_STR("");
    if (table.len)
        return recall_route(mapper, BY_TABLE, database, table, promoted, err);

    size_t field = RH_ROUTE_FIRST_TABLE_FIELD;
    while (field < mapper->router->field_count && !rh_is_own_name(record, hits[field].node))
        field++;
    const rh_str source = field < mapper->router->field_count
                              ? rh_node_text(hits[field].node)
                              : given_source(mapper->settings, record);
    return recall_route(mapper, BY_SOURCE, database, source, promoted, err);
}

static rh_mapped outcome_of(rh_status status)
{
    return status == RH_OK ? RH_MAPPED_ROW : RH_MAPPED_FAILURE;
}

static rh_mapped route_by_fields(rh_mapper *mapper, rh_reject *reject, rh_err *err)
{
    const rh_router *router = mapper->router;
    const rh_letter *letter = mapper->row.record->letter;
    const bool promoted = letter && letter->promoted;
    const rh_hit *hits = rh_matcher_run(mapper->route_matcher, mapper->row.record->root)->hits;
    const rh_hit *org = &hits[promoted ? RH_ROUTE_PROMOTED_ORG : RH_ROUTE_ORG];
    if (org->contested)
        return rh_refuse_org_twice(mapper->settings, reject);

    const char *database = database_of(mapper, org->node);
    rh_str named = {0};
    if (router->chosen)
        named = rh_str_of(router->chosen->database);
    else if (letter)
        split_full_name(letter->chosen_table, &named);
    if (named.len && is_another_orgs(mapper, named, database))
        return rh_refuse(reject, "wrong_org", NULL,
                         "database %.*s belongs to another org; replay with a --table in %s",
                         RH_STR_ARGS(named), database);
    return outcome_of(take_route(mapper, hits, database, promoted, err));
}

rh_mapped rh_row_find_route(rh_mapper *mapper, const rh_record *record, rh_reject *reject,
                            rh_err *err)
{
    rh_row *row = &mapper->row;
    row->record = record;
    row->lane = NULL;
    /* Clearing all of it takes an instruction that costs as much as parsing a field. */
    memset(&row->source, 0, sizeof *row - offsetof(rh_row, source));
    if (mapper->scratch.used)
        rh_arena_reset(&mapper->scratch);
    reject->destination = NULL;
    return mapper->router->chosen && !record->letter
               ? outcome_of(take_chosen_route(mapper, false, err))
               : route_by_fields(mapper, reject, err);
}

rh_mapped rh_row_route(rh_mapper *mapper, const rh_record *record, rh_reject *reject, rh_err *err)
{
    rh_row *row = &mapper->row;
    const rh_mapped routed = rh_row_find_route(mapper, record, reject, err);
    if (routed != RH_MAPPED_ROW)
        return routed;
    reject->destination = row->route->destination;
    if (!row->route->lane) {
        rh_reject_set(reject, "no_table", NULL,
                      row->route->may_appear
                          ? "there is no table %s; create it, or name one with --table"
                          : "routing may not choose %s; see routing.allowed_tables",
                      reject->destination);
        return row->route->may_appear ? RH_MAPPED_HELD : RH_MAPPED_REJECT;
    }
    row->lane = row->route->lane;
    row->match = rh_matcher_run(row->lane->matcher, record->root);
    rh_converter_set_stamp(mapper->converter, record->stamp);
    return RH_MAPPED_ROW;
}
