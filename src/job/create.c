#include "job/create.h"

#include "base/error.h"
#include "base/sql.h"
#include "job/check/mapping.h"
#include "job/infer/infer.h"

#include <rowhaul/schema.h>

#include <sys/stat.h>

static bool can_be_read_twice(const char *path)
{
    struct stat about;
    return strcmp(path, "-") != 0 &&
           (stat(path, &about) != 0 || S_ISREG(about.st_mode) || S_ISDIR(about.st_mode));
}

static rh_status infer(rh_design *design, rh_list paths, bool dead_letters, uint64_t *records,
                       rh_err *err)
{
    rh_sample sample = {0};
    const rh_status status = paths.count ? rh_sample_take(&sample, design->settings, paths.items,
                                                          paths.count, dead_letters, err)
                                         : RH_OK;
    rh_infer_columns(design, &sample);
    *records = sample.records;
    rh_sample_free(&sample);
    if (status == RH_OK && !design->table.column_count)
        return rh_fail(err, RH_USAGE,
                       "with --profile none every column comes from the records, and there are "
                       "none to look at; name a file that holds some, or choose another profile");
    return status;
}

/* Where --table points when no server can be asked; `fallback` may be NULL. */
static rh_status begin_chosen(rh_design *design, const rh_settings *settings, const char *fallback,
                              rh_err *err)
{
    const char *dot = strchr(settings->table, '.');
    char *database = dot ? rh_str_dup((rh_str){settings->table, (size_t)(dot - settings->table)})
                         : rh_strdup(settings->database ? settings->database : fallback);
    const rh_status status =
        rh_design_begin(design, settings, database, dot ? dot + 1 : settings->table, err);
    free(database);
    return status;
}

rh_status rh_schema(const rh_config *config, const char *const *paths, size_t path_count,
                    char **ddl, rh_err *err)
{
    const rh_settings *settings = rh_config_settings(config);
    RH_TRY(rh_settings_check(settings, err));
    rh_design design;
    rh_status status = settings->table ? begin_chosen(&design, settings, NULL, err)
                                       : rh_design_begin(&design, settings, settings->default_db,
                                                         settings->default_table, err);
    uint64_t records = 0;
    if (status == RH_OK)
        status = infer(&design, (rh_list){(const char **)paths, path_count}, false, &records, err);
    if (status == RH_OK && path_count && !records)
        status = rh_fail(err, RH_BAD_INPUT,
                         "found no record to infer columns from; `rowhaul check` on the same paths "
                         "tells why");
    if (status == RH_OK) {
        rh_buf sql = {0};
        rh_design_write(&design, &sql);
        *ddl = rh_buf_text(&sql);
    }
    rh_design_free(&design);
    return status;
}

const rh_table *rh_designs_find(const rh_designs *designs, const char *database, const char *name)
{
    for (size_t i = 0; i < designs->count; i++) {
        const rh_table *table = &designs->items[i].table;
        if (strcmp(table->database, database) == 0 && strcmp(table->name, name) == 0)
            return table;
    }
    return NULL;
}

static rh_status begin_chosen_if_missing(rh_designs *designs, const rh_settings *settings,
                                         rh_catalog *catalog, rh_err *err)
{
    if (!catalog)
        return begin_chosen(RH_PUSH(designs->items, designs->count), settings, settings->default_db,
                            err);
    const char *database = NULL;
    const char *name = NULL;
    const rh_table *table = NULL;
    RH_TRY(rh_catalog_resolve(catalog, settings->table, &database, &name, &table, err));
    return table ? RH_OK
                 : rh_design_begin(RH_PUSH(designs->items, designs->count), settings, database,
                                   name, err);
}

/* Each tenant with a database of its own has a landing table there. */
static rh_status begin_missing_landings(rh_designs *designs, const rh_settings *settings,
                                        rh_catalog *catalog, rh_err *err)
{
    const char *name = settings->default_table;
    for (size_t i = 0; i <= settings->org_routes.count; i++) {
        const char *database = i ? settings->org_routes.items[i - 1].value : settings->default_db;
        const rh_table *table = rh_designs_find(designs, database, name);
        if (!table && catalog)
            RH_TRY(rh_catalog_find(catalog, database, name, &table, err));
        if (!table)
            RH_TRY(rh_design_begin(RH_PUSH(designs->items, designs->count), settings, database,
                                   name, err));
    }
    return RH_OK;
}

rh_status rh_design_missing_tables(rh_designs *designs, const rh_settings *settings,
                                   rh_catalog *catalog, const char *const *paths, size_t path_count,
                                   bool dead_letters, rh_err *err)
{
    if (!rh_settings_creates(settings))
        return RH_OK;
    RH_TRY(settings->table ? begin_chosen_if_missing(designs, settings, catalog, err)
                           : begin_missing_landings(designs, settings, catalog, err));
    rh_list samples = {0};
    /* A landing table is the common header alone. */
    if (settings->table || settings->profile == RH_PROFILE_NONE)
        for (size_t i = 0; i < path_count; i++)
            if (can_be_read_twice(paths[i]))
                *RH_PUSH(samples.items, samples.count) = paths[i];
    rh_status status = RH_OK;
    uint64_t records = 0;
    for (size_t i = 0; i < designs->count && status == RH_OK; i++)
        status = infer(&designs->items[i], samples, dead_letters, &records, err);
    free(samples.items);
    return status;
}

void rh_designs_free(rh_designs *designs)
{
    for (size_t i = 0; i < designs->count; i++)
        rh_design_free(&designs->items[i]);
    free(designs->items);
}

static rh_status create(const rh_design *design, rh_server *server, int endpoint, rh_err *err)
{
    const rh_table *table = &design->table;
    const char *database_id = NULL;
    rh_catalog *catalog = rh_catalog_new_at(server, endpoint);
    rh_status status = rh_catalog_database_id(catalog, table->database, &database_id, err);
    rh_buf sql = {0};
    /* Even IF NOT EXISTS needs the grant, which a user who may create tables need not have. */
    if (status == RH_OK && !database_id) {
        rh_buf_add_text(&sql, "CREATE DATABASE IF NOT EXISTS ");
        rh_sql_add_identifier(&sql, table->database);
        status = rh_server_query(server, endpoint, rh_buf_text(&sql), "TSV", NULL, err);
    }
    sql.len = 0;
    rh_design_write(design, &sql);
    if (status == RH_OK)
        status = rh_server_query(server, endpoint, rh_buf_text(&sql), "TSV", NULL, err);
    rh_buf_free(&sql);
    rh_catalog_free(catalog);
    if (status != RH_OK)
        return rh_fail(err, status, "cannot create %s: %s", table->full_name, err->message);
    rh_log(&design->settings->log, RH_LOG_INFO, "created %s with %zu columns", table->full_name,
           table->column_count);
    return RH_OK;
}

rh_status rh_create_missing_table(const rh_settings *settings, rh_server *server,
                                  const char *const *paths, size_t path_count, bool dead_letters,
                                  rh_err *err)
{
    rh_catalog *catalog = rh_catalog_new(server);
    rh_designs designs = {0};
    rh_status status =
        rh_design_missing_tables(&designs, settings, catalog, paths, path_count, dead_letters, err);
    /* A dead letter may name a table of any database. */
    if (status == RH_OK && !dead_letters)
        status = rh_check_routed_mapping(settings, server, &designs, err);
    /* The first URL goes last: it is where a later run looks for what is missing. */
    for (int endpoint = rh_server_endpoint_count(server); endpoint-- > 0;)
        for (size_t i = 0; i < designs.count && status == RH_OK; i++)
            status = create(&designs.items[i], server, endpoint, err);
    rh_designs_free(&designs);
    rh_catalog_free(catalog);
    return status;
}
