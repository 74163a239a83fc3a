#include "map/loading.h"

#include "base/sql.h"

void given_table(const char *columns)
{
    th_sql("CREATE OR REPLACE TABLE t (%s) ENGINE MergeTree ORDER BY ()", columns);
}

void given_records(const char *lines)
{
    char *json = rh_strdup(lines);
    for (char *quote = json; (quote = strchr(quote, '\''));)
        *quote = '"';
    th_write("in.log", json);
    free(json);
}

th_result run_afresh(const char *command)
{
    th_sql("TRUNCATE ALL TABLES FROM %s", th_database());
    th_write("rejects.ndjson", "");
    return th_rowhaul("%s --force --report report.json --rejects rejects.ndjson", command);
}

th_result load_routed(const char *options)
{
    const th_result result = run_afresh(th_format("load in.log %s", options));
    cr_assert(result.status == 0 || result.status == 3, "[%s]: %s", options, result.err);
    return result;
}

const char *stored(const char *options, const char *expressions)
{
    load_routed(th_format("--table t %s", options));
    return th_sql("SELECT %s FROM t ORDER BY toString(tuple(%s))", expressions, expressions);
}

void expect_stop(const char *options, int status, const char *words)
{
    const th_result result = run_afresh(th_format("load in.log --table t %s", options));
    cr_assert_eq(result.status, status, "[%s] gave %d: %s", options, result.status, result.err);
    cr_assert(strstr(result.err, words) || strstr(result.out, words), "[%s]: %s%s", options,
              result.out, result.err);
    TH_EXPECT_SQL("0\n", "SELECT count() FROM t");
}

static const char *as_literal(const char *file)
{
    rh_buf sql = {0};
    rh_sql_add_string(&sql, th_read(th_path(file)));
    const char *literal = th_format("%s", rh_buf_text(&sql));
    rh_buf_free(&sql);
    return literal;
}

long reported(const char *name)
{
    const char *key = th_format("\"%s\":", name);
    const char *found = strstr(th_read(th_path("report.json")).ptr, key);
    cr_assert_not_null(found, "the report has no %s", name);
    return strtol(found + strlen(key), NULL, 10);
}

const char *rejects(void)
{
    return th_sql("SELECT trim(concat(JSONExtractString(line, 'reason'), ' ', "
                  "JSONExtractString(line, 'column'))) "
                  "FROM (SELECT arrayJoin(splitByChar('\\n', %s)) AS line) WHERE line != ''",
                  as_literal("rejects.ndjson"));
}

const char *findings(void)
{
    return th_sql("SELECT concatWithSeparator(' ', f.1, f.2, toString(f.3)) FROM (SELECT "
                  "arrayJoin(JSONExtract(%s, 'findings', "
                  "'Array(Tuple(kind String, subject String, count UInt64))')) AS f) "
                  "WHERE f.1 != 'rejected' ORDER BY 1",
                  as_literal("report.json"));
}

void open_view(const rh_settings *settings, rh_server **server, rh_schema_view *view)
{
    rh_err err;
    cr_assert_eq(rh_server_open(settings, server, &err), RH_OK, "%s", err.message);
    cr_assert_eq(rh_schema_view_open(settings, *server, (rh_patience){0}, view, &err), RH_OK, "%s",
                 err.message);
}
