#include "job/check/mapping.h"

#include "base/dict.h"
#include "base/error.h"
#include "base/sql.h"
#include "config/spelling.h"

static rh_status add_server_columns(const rh_settings *settings, rh_server *server, rh_dict *names,
                                    rh_err *err)
{
    rh_buf sql = {0};
    rh_buf_add_text(&sql, "SELECT DISTINCT name || '\\0' FROM system.columns WHERE database IN (");
    rh_sql_add_string(&sql, rh_str_of(settings->default_db));
    for (size_t i = 0; i < settings->org_routes.count; i++) {
        const rh_pair route = settings->org_routes.items[i];
        rh_buf_add_text(&sql, ", ");
        rh_sql_add_string(&sql, rh_str_of(*route.value ? route.value : route.key));
    }
    rh_buf_add_byte(&sql, ')');
    rh_buf answer = {0};
    const rh_status status =
        rh_server_query(server, RH_ANY_ENDPOINT, rh_buf_text(&sql), "RawBLOB", &answer, err);
    const char *text = rh_buf_text(&answer);
    for (size_t at = 0; status == RH_OK && at < answer.len; at += strlen(text + at) + 1)
        rh_dict_add(names, rh_str_of(text + at));
    rh_buf_free(&answer);
    rh_buf_free(&sql);
    return status;
}

static rh_status check_name(const rh_dict *names, const char *option, const char *name, rh_err *err)
{
    /* With no table at all, the records wait for one. */
    if (!names->count || rh_dict_find(names, rh_str_of(name)) != RH_DICT_MISSING)
        return RH_OK;
    rh_arena copies = {0};
    rh_guess guess = rh_guess_at(name);
    for (uint32_t i = 0; i < names->count; i++) {
        const rh_str known = rh_arena_copy(&copies, rh_dict_key(names, i));
        rh_guess_offer(&guess, known, known.ptr);
    }
    rh_err_set(err, RH_USAGE, "%s: no table that routing can choose has a column \"%s\"; %s%s%s",
               option, name, guess.best ? "did you mean " : "check the name, or give --table",
               guess.best ? guess.best : "", guess.best ? "?" : "");
    rh_arena_free(&copies);
    return RH_USAGE;
}

rh_status rh_check_routed_mapping(const rh_settings *settings, rh_server *server,
                                  const rh_designs *designs, rh_err *err)
{
    if (settings->table || !(settings->map.count || settings->exclude.count))
        return RH_OK;
    rh_dict names = {0};
    for (size_t i = 0; i < designs->count; i++)
        for (size_t j = 0; j < designs->items[i].table.column_count; j++)
            rh_dict_add(&names, rh_str_of(designs->items[i].columns[j].name));
    rh_status status = server ? add_server_columns(settings, server, &names, err) : RH_OK;
    for (size_t i = 0; i < settings->map.count && status == RH_OK; i++)
        status = check_name(&names, "--map", settings->map.items[i].key, err);
    for (size_t i = 0; i < settings->exclude.count && status == RH_OK; i++)
        status = check_name(&names, "--exclude", settings->exclude.items[i], err);
    rh_dict_free(&names);
    return status;
}
