#include "job/check/stage.h"

#include "base/error.h"
#include "base/sql.h"
#include "job/check/engine.h"
#include "job/check/mapping.h"

#include <inttypes.h>
#include <unistd.h>

static rh_status find_table(void *context, const char *database, const char *name,
                            const rh_table **table, rh_err *err)
{
    const rh_stage *stage = context;
    *table = rh_designs_find(&stage->designs, database, name);
    if (*table || !stage->view.catalog)
        return RH_OK;
    return rh_catalog_find(stage->view.catalog, database, name, table, err);
}

rh_status rh_stage_open(rh_stage *stage, const rh_settings *settings, const char *const *paths,
                        size_t path_count, bool dead_letters, rh_err *err)
{
    *stage = (rh_stage){0};
    const char *folder = rh_settings_local_folder(settings);
    if (!folder || access(folder, F_OK) == 0) {
        RH_TRY(rh_server_open(settings, &stage->server, err));
        stage->view.catalog = rh_catalog_new(stage->server);
    } else {
        RH_TRY(rh_check_engine_installed(settings, err));
    }
    RH_TRY(rh_design_missing_tables(&stage->designs, settings, stage->view.catalog, paths,
                                    path_count, dead_letters, err));
    if (!dead_letters)
        RH_TRY(rh_check_routed_mapping(settings, stage->server, &stage->designs, err));
    if (!stage->designs.count) {
        rh_schema_view_close(&stage->view);
        return rh_schema_view_open(settings, stage->server, (rh_patience){0}, &stage->view, err);
    }
    stage->view.chosen = settings->table ? &stage->designs.items[0].table : NULL;
    return rh_router_new(settings, (rh_table_finder){stage, find_table}, stage->view.chosen,
                         &stage->view.router, err);
}

void rh_stage_close(rh_stage *stage)
{
    rh_schema_view_close(&stage->view);
    rh_designs_free(&stage->designs);
    if (stage->server)
        rh_server_close(stage->server);
}

static rh_status insert_nothing(rh_server *server, const rh_insert_form *form, rh_err *err)
{
    uint64_t chance = 0;
    rh_random(&chance, sizeof chance);
    char token[32];
    snprintf(token, sizeof token, "check-%016" PRIx64, chance);
    const rh_insert insert = {.endpoint = rh_server_pick_endpoint(server),
                              .statement = form->statement,
                              .format = "Native",
                              .token = token,
                              .atomic = true};
    rh_reply reply;
    rh_server_insert(server, &insert, &reply);
    if (reply.outcome == RH_INSERT_STORED)
        return RH_OK;
    return rh_fail(err, RH_SERVER, "an insert into %s would fail: %s", form->table->full_name,
                   reply.error.message);
}

static rh_status note_constraints(rh_server *server, const rh_table *table, rh_check_tally *tally,
                                  rh_err *err)
{
    rh_buf sql = {0};
    rh_buf_add_text(&sql, "SELECT match(create_table_query, 'CONSTRAINT .* CHECK ') FROM "
                          "system.tables WHERE database = ");
    rh_sql_add_string(&sql, rh_str_of(table->database));
    rh_buf_add_text(&sql, " AND name = ");
    rh_sql_add_string(&sql, rh_str_of(table->name));
    rh_buf answer = {0};
    const rh_status status =
        rh_server_query(server, RH_ANY_ENDPOINT, rh_buf_text(&sql), "TSV", &answer, err);
    if (rh_buf_text(&answer)[0] == '1')
        rh_check_tally_caveat(tally, table,
                              "The server applies this table's CHECK constraints, and may reject "
                              "more records.");
    rh_buf_free(&answer);
    rh_buf_free(&sql);
    return status;
}

rh_status rh_stage_rehearse(const rh_stage *stage, const rh_insert_form *form,
                            rh_check_tally *tally, rh_err *err)
{
    const rh_table *table = form->table;
    if (rh_designs_find(&stage->designs, table->database, table->name)) {
        rh_check_tally_table(tally, table)->missing = true;
        return RH_OK;
    }
    if (!rh_catalog_facts(table).atomic)
        rh_check_tally_caveat(tally, table,
                              "Rows go on to views, shards or another engine, which may refuse "
                              "them.");
    /* Other engines may make a file, or send a message, even of no rows. */
    if (rh_str_ends_with(rh_str_of(table->engine), RH_STR("MergeTree")))
        RH_TRY(insert_nothing(stage->server, form, err));
    return note_constraints(stage->server, table, tally, err);
}
