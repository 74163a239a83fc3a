#include "map/planning.h"

#include "schema/directive.h"

#include <limits.h>
#include <unistd.h>

void rh_plan_add_path(rh_plan *plan, rh_cell_plan *cell, rh_path path)
{
    if (!cell->path_count++)
        cell->first_path = (uint32_t)plan->wanted_count;
    RH_PUSH(plan->wanted, plan->wanted_count)->path = path;
}

void rh_plan_add_field(rh_plan *plan, rh_cell_plan *cell, const char *dotted_name)
{
    for (uint32_t i = 0; i < cell->path_count; i++) {
        if (strcmp(plan->wanted[cell->first_path + i].path.text, dotted_name) == 0)
            return;
    }
    rh_plan_add_path(plan, cell, rh_path_of_name(&plan->arena, dotted_name, "", UINT64_MAX));
}

void rh_plan_add_fields(rh_plan *plan, rh_cell_plan *cell, rh_list dotted_names)
{
    for (size_t i = 0; i < dotted_names.count; i++)
        rh_plan_add_field(plan, cell, dotted_names.items[i]);
}

void rh_plan_add_expression(rh_plan *plan, rh_cell_plan *cell, const rh_expression *expression)
{
    for (size_t i = 0; i < expression->path_count; i++)
        rh_plan_add_path(plan, cell, expression->paths[i]);
    cell->fallback = expression->fallback;
}

rh_cell_plan *rh_plan_add_cell(rh_plan *plan, const char *name, const char *type)
{
    const rh_settings *settings = plan->settings;
    rh_cell_plan *cell = RH_PUSH(plan->cells, plan->cell_count);
    cell->spec = (rh_column_spec){.name = name,
                                  .type = rh_type_parse(&plan->arena, type),
                                  .infer_dates = settings->infer_dates,
                                  .server_version = rh_server_version_of(plan->table)};
    /* The live loader writes a promoted row's times in UTC, without saying so. */
    cell->spec.zone_is_set = plan->promoted || (settings->timezone &&
                                                rh_zone_find(settings->timezone, &cell->spec.zone));
    return cell;
}

static bool has_own_default(const rh_table_column *column)
{
    static const char *const same_as_none[] = {"", "NULL", "[]", "map()"};
    for (size_t i = 0; i < RH_COUNT_OF(same_as_none); i++) {
        if (strcmp(column->default_expression, same_as_none[i]) == 0)
            return false;
    }
    return !rh_str_starts_with(rh_str_of(column->default_expression),
                               RH_STR("defaultValueOfTypeName("));
}

/* The config's rules for this table replace its global ones, which replace the comment. */
static rh_status read_directives(rh_plan *plan, const rh_table_column *column,
                                 rh_directives *directives, rh_err *err)
{
    const rh_column_rules rules = plan->settings->column_directives;
    *directives = (rh_directives){0};
    bool found = false;
    for (int global = 0; global < 2 && !found; global++) {
        for (size_t i = 0; i < rules.count; i++) {
            const rh_column_rule *rule = &rules.items[i];
            const bool applies =
                rule->table ? !global && strcmp(rule->table, plan->table->full_name) == 0 : global;
            if (!applies || strcmp(rule->column, column->name) != 0)
                continue;
            found = true;
            if (!rh_directives_set(&plan->arena, directives, rh_str_of(rule->directive),
                                   rh_str_of(rule->value)))
                return rh_fail(err, RH_USAGE, "there is no directive \"%s\"", rule->directive);
        }
    }
    if (!found)
        *directives = rh_directives_parse(&plan->arena, column->comment);
    return RH_OK;
}

static rh_status read_wish(rh_plan *plan, const char *name, const char *mapping,
                           const rh_directives *directives, rh_wish *wish, rh_err *err)
{
    const char *source = mapping ? mapping : directives->source;
    *wish = (rh_wish){.has_source = source, .mapped = mapping};
    if (source)
        RH_TRY(rh_expression_parse(&plan->arena, source, &wish->expression, err));
    const char *stray = wish->expression.stray_word;
    if (stray && mapping)
        return rh_fail(err, RH_USAGE,
                       "\"%s\" is no fallback; put text in quotes, and other fields in first(a/b)",
                       stray);
    if (stray)
        rh_log(&plan->settings->log, RH_LOG_WARN,
               "%s, column %s: the fallback \"%s\" is ignored; put text in double quotes",
               plan->table->full_name, name, stray);
    if (directives->fallback && !mapping)
        wish->expression.fallback = rh_fallback_of_default(&plan->arena, directives->fallback);
    return RH_OK;
}

static void fill_by_name(rh_plan *plan, rh_cell_plan *cell)
{
    const char *name = cell->spec.name, *separator = plan->settings->flatten_separator;
    const uint64_t depth = plan->settings->flatten_depth;
    if (name[0] == '_' && name[1] && !plan->promoted)
        rh_plan_add_path(plan, cell, rh_path_of_name(&plan->arena, name + 1, separator, depth));
    const rh_path path = rh_path_of_name(&plan->arena, name, separator, depth);
    rh_plan_add_path(plan, cell, path);

    const char *otel_field = rh_otel_field_for(plan->table, name);
    if (otel_field)
        rh_plan_add_field(plan, cell, otel_field);

    if (cell->spec.type->kind != RH_TYPE_ARRAY)
        return;
    cell->first_array = (uint32_t)plan->wanted_count;
    cell->array_count = (uint32_t)path.count - 1;
    for (rh_path array = path; --array.count;)
        RH_PUSH(plan->wanted, plan->wanted_count)->path = array;
}

static void fill_by_sql(rh_plan *plan, rh_cell_plan *cell, const rh_expression *expression)
{
    plan->has_sql = true;
    cell->fill = RH_FILL_SQL;
    cell->sql = expression->sql;
    cell->first_input = (uint32_t)plan->cell_count;
    cell->input_count = (uint32_t)expression->path_count;
    rh_buf name = {0};
    for (size_t i = 0; i < expression->path_count; i++) {
        name.len = 0;
        rh_buf_printf(&name, "{%zu}", plan->cell_count);
        rh_cell_plan *input = rh_plan_add_cell(
            plan, rh_arena_copy(&plan->arena, rh_buf_str(&name)).ptr, "Nullable(String)");
        input->fill = RH_FILL_FIELDS;
        rh_plan_add_path(plan, input, expression->paths[i]);
    }
    rh_buf_free(&name);
}

static rh_status fill_by_catching(rh_plan *plan, rh_cell_plan *cell, bool all, rh_err *err)
{
    const rh_type *type = cell->spec.type;
    const char *directive = all ? "@catch_all" : "@catch_rejects";
    const bool is_text_map = type->kind == RH_TYPE_MAP &&
                             type->children[0].kind == RH_TYPE_STRING &&
                             type->children[1].kind == RH_TYPE_STRING;
    if (!is_text_map && !(all && type->kind == RH_TYPE_JSON))
        return rh_fail(err, RH_USAGE, "%s needs a column of type Map(String, String)%s, not %s",
                       directive, all ? " or JSON" : "", type->name);
    uint32_t *part = all ? &plan->catch_all : &plan->catch_rejects;
    if (*part != RH_NO_CELL)
        return rh_fail(err, RH_USAGE, "column %s has %s too; exclude one of them",
                       plan->cells[*part].spec.name, directive);
    *part = rh_plan_number_of(plan, cell);
    cell->fill = all ? RH_FILL_CATCH_ALL : RH_FILL_CATCH_REJECTS;
    cell->rule = directive;
    plan->keeps_payload |= all;
    return RH_OK;
}

static bool is_listed(rh_list names, const char *name)
{
    for (size_t i = 0; i < names.count; i++) {
        if (strcmp(names.items[i], name) == 0)
            return true;
    }
    return false;
}

static rh_status choose_source(rh_plan *plan, rh_cell_plan *cell, rh_err *err)
{
    const char *name = cell->spec.name;
    const char *mapping = rh_pairs_find(plan->settings->map, rh_str_of(name));
    const bool is_org = plan->settings->metadata_enabled && strcmp(name, "_org_id") == 0;
    if (is_org && mapping)
        return rh_fail(err, RH_USAGE, "it cannot be mapped; use --set routing.org_id_field=FIELD");
    rh_directives directives = {0};
    if (!is_org)
        RH_TRY(read_directives(plan, cell->column, &directives, err));
    const bool excluded = is_listed(plan->settings->exclude, name);
    if (excluded || (directives.skip && !mapping)) {
        cell->rule = excluded ? "--exclude" : "@skip";
        return RH_OK;
    }
    if (plan->promoted)
        directives = (rh_directives){.catch_rejects = directives.catch_rejects};
    if (directives.computed && !mapping)
        return rh_fail(err, RH_USAGE,
                       "@computed is not evaluated; add --map '%s=sql: ...' or --exclude '%s'",
                       name, name);
    if ((directives.catch_all || directives.catch_rejects) && !mapping)
        return fill_by_catching(plan, cell, directives.catch_all, err);

    const char *flaw = directives.format ? rh_time_format_flaw(directives.format) : NULL;
    if (flaw)
        return rh_fail(err, RH_USAGE, "@format %s cannot be used: %s", directives.format, flaw);

    rh_wish wish;
    RH_TRY(read_wish(plan, name, mapping, &directives, &wish, err));
    cell->fill = RH_FILL_FIELDS;
    cell->rule = mapping ? mapping : directives.source;
    cell->spec.time_format = directives.format;
    if (wish.expression.sql) {
        if ((plan->settings->since || plan->settings->until) && strcmp(name, "_timestamp") == 0)
            return rh_fail(err, RH_USAGE,
                           "--since and --until cannot see a time that the server computes; map a "
                           "field, or leave them out");
        fill_by_sql(plan, cell, &wish.expression);
        return RH_OK;
    }
    if (mapping && wish.expression.path_count && !wish.expression.fallback.text) {
        cell->mapped_paths = (uint32_t)wish.expression.path_count;
        *RH_PUSH(plan->mapped.items, plan->mapped.count) = rh_plan_number_of(plan, cell);
    }
    if (!rh_plan_header_column(plan, cell, &wish)) {
        rh_plan_add_expression(plan, cell, &wish.expression);
        if (!wish.has_source)
            fill_by_name(plan, cell);
    }
    return RH_OK;
}

static rh_status check_literal(const rh_plan *plan, const rh_cell_plan *cell, rh_err *err)
{
    rh_converter *converter = rh_converter_new(plan->settings);
    rh_column *column = rh_column_new(&cell->spec, RH_FORMAT_ROW_BINARY);
    rh_status status = RH_OK;
    if (rh_column_add(column, cell->fallback.literal, converter) == RH_CELL_BAD)
        status = rh_fail(err, RH_USAGE, "its fallback can never be stored: %s",
                         rh_converter_error(converter));
    rh_column_free(column);
    rh_converter_free(converter);
    return status;
}

/* Where it may, the column decides what "" means. */
static bool may_hold_empty_text(const rh_type *type)
{
    return type->kind == RH_TYPE_STRING || type->kind == RH_TYPE_FIXED_STRING ||
           type->kind == RH_TYPE_ENUM || type->kind >= RH_TYPE_JSON;
}

static void look_up_host_name(rh_plan *plan, rh_fallback *fallback)
{
    char name[HOST_NAME_MAX + 1] = "";
    gethostname(name, sizeof name);
    rh_node *node = rh_arena_alloc(&plan->arena, sizeof *node);
    *node = rh_string_node(rh_arena_copy(&plan->arena, rh_str_of(name)));
    fallback->kind = RH_ELSE_LITERAL;
    fallback->literal = node;
}

static rh_status fit_to_type(rh_plan *plan, rh_cell_plan *cell, rh_err *err)
{
    if (cell->fill == RH_FILL_NONE || cell->fill == RH_FILL_SQL)
        return RH_OK;
    if (cell->spec.type->kind == RH_TYPE_UNSUPPORTED) {
        if (cell->rule || cell->fallback.kind != RH_ELSE_NOTHING)
            return rh_fail(err, RH_USAGE,
                           "type %s cannot be filled; use --exclude, or --map with sql:",
                           cell->spec.type->name);
        cell->fill = RH_FILL_UNSUPPORTED;
    }
    if (cell->takes == RH_TAKES_ANY && !may_hold_empty_text(cell->spec.type))
        cell->takes = RH_TAKES_NOT_EMPTY;
    if (cell->fallback.kind == RH_ELSE_HOST_NAME)
        look_up_host_name(plan, &cell->fallback);
    return cell->fallback.kind == RH_ELSE_LITERAL ? check_literal(plan, cell, err) : RH_OK;
}

static rh_status compile(rh_plan *plan, rh_err *err)
{
    const rh_table *table = plan->table;
    plan->capture_mode = rh_plan_capture_mode(plan);
    for (size_t i = 0; i < table->column_count; i++) {
        const rh_table_column *column = &table->columns[i];
        rh_cell_plan *cell = rh_plan_add_cell(plan, column->name, column->type);
        cell->column = column;
        cell->spec.has_default = has_own_default(column);
    }
    for (size_t i = 0; i < table->column_count; i++) {
        if (rh_column_is_insertable(&table->columns[i]) &&
            (choose_source(plan, &plan->cells[i], err) || fit_to_type(plan, &plan->cells[i], err)))
            return rh_fail(err, RH_USAGE, "%s, column %s: %s", table->full_name,
                           table->columns[i].name, err->message);
    }
    rh_plan_times_and_keys(plan);
    return rh_plan_insert(plan, err);
}

rh_status rh_plan_new(const rh_settings *settings, const rh_table *table, bool promoted,
                      rh_plan **made, rh_err *err)
{
    rh_plan *plan = rh_alloc(1, sizeof *plan);
    plan->settings = settings;
    plan->table = table;
    plan->promoted = promoted;
    plan->event_time = plan->window_time = plan->org = plan->dropped_tags = RH_NO_CELL;
    plan->row_id = plan->load_time = plan->job_id = RH_NO_CELL;
    plan->catch_all = plan->catch_rejects = plan->ttl_epoch = RH_NO_CELL;
    const rh_status status = compile(plan, err);
    if (status != RH_OK)
        rh_plan_free(plan);
    else
        *made = plan;
    return status;
}

void rh_plan_free(rh_plan *plan)
{
    for (size_t i = 0; i < plan->nest_count; i++)
        free(plan->nests[i].items);
    free(plan->nests);
    free(plan->cells);
    free(plan->wanted);
    free(plan->plain.items);
    free(plan->ruled.items);
    free(plan->active.items);
    free(plan->read.items);
    free(plan->timed.items);
    free(plan->mapped.items);
    free(plan->omittable.items);
    free(plan->partition);

    free(plan->sort_cells.items);
    rh_arena_free(&plan->arena);
    free(plan);
}

static rh_status check_name(const rh_table *table, const char *option, const char *name,
                            rh_err *err)
{
    if (rh_table_column_named(table, rh_str_of(name)))
        return RH_OK;
    rh_buf names = {0};
    for (size_t i = 0; i < table->column_count; i++)
        rh_buf_printf(&names, "%s%s", i ? ", " : "", table->columns[i].name);
    rh_err_set(err, RH_USAGE, "%s: %s has no column \"%s\"; name one of %s", option,
               table->full_name, name, rh_buf_text(&names));
    rh_buf_free(&names);
    return RH_USAGE;
}

rh_status rh_plan_check_names(const rh_settings *settings, const rh_table *table, rh_err *err)
{
    for (size_t i = 0; i < settings->exclude.count; i++) {
        const char *name = settings->exclude.items[i];
        /* A table that the loader made has no column for what was excluded. */
        if (!rh_settings_creates(settings))
            RH_TRY(check_name(table, "--exclude", name, err));
        else if (!rh_table_column_named(table, rh_str_of(name)))
            rh_log(&settings->log, RH_LOG_WARN, "--exclude: %s has no column \"%s\"",
                   table->full_name, name);
    }
    for (size_t i = 0; i < settings->map.count; i++) {
        const char *name = settings->map.items[i].key;
        RH_TRY(check_name(table, "--map", name, err));
        if (!rh_column_is_insertable(rh_table_column_named(table, rh_str_of(name))))
            return rh_fail(err, RH_USAGE,
                           "--map: the server computes column %s of %s; map the columns it reads",
                           name, table->full_name);
    }
    return RH_OK;
}
