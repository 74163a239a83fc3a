#include "fixtures.h"

Test(undo, takes_back_one_job_and_lets_its_files_load_again)
{
    th_sql(HEADER_TABLE);
    th_write("a.log", records(0, 100));
    th_write("b.log", records(100, 130));
    load(0, "a.log");
    const unsigned long job = reported(load(0, "b.log --map msg=id"), "job");

    const th_result shown = th_rowhaul("undo %lu", job);
    TH_EXPECT_HAS(th_format("%s%s", shown.out, shown.err), "DELETE FROM");
    TH_EXPECT_HAS(th_format("%s%s", shown.out, shown.err), "30 rows");
    TH_EXPECT_SQL("130\n", "SELECT count() FROM t");

    cr_assert_eq(th_rowhaul("undo %lu --yes", job).status, 0);
    expect_each_once(100);
    TH_EXPECT_HAS(th_rowhaul("status").out, "undone");
    cr_assert_eq(th_rowhaul("undo %lu --yes", job).status, 2);
    load(0, "a.log b.log");
    expect_each_once(130);
}

Test(undo, says_what_it_waits_for)
{
    th_sql(HEADER_TABLE);
    th_write("a.log", records(0, 100));
    load(0, "a.log");
    cr_assert_null(strstr(th_rowhaul("undo 1").err, "Waiting"));
    th_sql("SYSTEM STOP MERGES t");
    const th_process undo = th_spawn("exec rowhaul undo 1 --yes %s", target());
    await_sql("1\n", "SELECT count() FROM system.mutations WHERE database = database()");
    TH_EXPECT_HAS(th_read(undo.err_path).ptr, "system.mutations");
    th_sql("SYSTEM START MERGES t");
    cr_assert_eq(th_wait(undo).status, 0);
    TH_EXPECT_SQL("0\n", "SELECT count() FROM t");
}

Test(undo, gives_a_grown_file_its_earlier_length_back)
{
    th_sql(HEADER_TABLE);
    th_write("a.log", records(0, 100));
    load(0, "a.log");
    th_write("a.log", records(0, 3000));
    load(0, "a.log");
    TH_EXPECT_HAS(th_rowhaul("undo 1 --yes").err, "undo that one first");
    cr_assert_eq(th_rowhaul("undo 2 --yes").status, 0);
    expect_each_once(100);
    load(0, "a.log");
    expect_each_once(3000);
}

Test(undo, of_a_forced_job_leaves_the_first_load_standing)
{
    th_sql(HEADER_TABLE);
    th_write("a.log", records(0, 100));
    load(0, "a.log");
    load(0, "a.log --force");
    cr_assert_eq(th_rowhaul("undo 2 --yes").status, 0);
    load(0, "a.log");
    expect_each_once(100);
}

Test(undo, refuses_where_rows_cannot_be_told_apart)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, 10));
    load(0, "a.log");
    const th_result result = th_rowhaul("undo 1 --yes");
    cr_assert_eq(result.status, 1);
    TH_EXPECT_HAS(result.err, "job_id()");
    expect_each_once(10);
}

Test(undo, works_by_a_job_column_unless_another_journal_used_the_number)
{
    th_sql("CREATE TABLE t (id UInt32, msg String, job UInt64) ENGINE = MergeTree ORDER BY id");
    th_write("a.log", records(0, 10));
    th_write("b.log", records(10, 15));
    load(0, "a.log --map 'job=job_id()'");
    load(0, "b.log --map 'job=job_id()'");
    cr_assert_eq(th_rowhaul("undo 2 --yes").status, 0);
    expect_each_once(10);
    load(0, "b.log --map 'job=job_id()' --state elsewhere");
    TH_EXPECT_HAS(th_rowhaul("undo 1 --yes").err, "another machine");
    expect_each_once(15);
}
