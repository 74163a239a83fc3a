/* A file is known by its content. */
#include "fixtures.h"

static void load_first(unsigned end)
{
    th_sql(PLAIN_TABLE);
    th_write("logs/a.log", records(0, end));
    cr_assert_eq(reported(load(0, "logs " SMALL_BATCHES), "inserted"), end);
}

Test(known_files, a_second_run_loads_nothing_and_says_so)
{
    load_first(100);
    const th_result again = load(0, "logs");
    cr_assert_eq(reported(again, "read"), 0);
    cr_assert_eq(reported(again, "job"), 0);
    TH_EXPECT_HAS(again.out, "already_loaded");
    expect_each_once(100);
}

Test(known_files, force_loads_again_once)
{
    load_first(100);
    load(0, "logs --force");
    load(0, "logs");
    TH_EXPECT_SQL("200\n", "SELECT count() FROM t");
}

Test(known_files, renamed_and_compressed_is_the_same_file)
{
    load_first(5000);
    sh("mv logs/a.log logs/a.log.1");
    load(0, "logs");
    sh("gzip logs/a.log.1");
    load(0, "logs");
    sh("cd logs; tar cf a.tar a.log.1.gz; rm a.log.1.gz");
    load(0, "logs");
    expect_each_once(5000);
}

Test(known_files, a_grown_file_loads_its_new_part)
{
    load_first(1);
    const unsigned ends[] = {3, 200, 5000, 5001};
    for (size_t i = 0; i < RH_COUNT_OF(ends); i++) {
        th_write("logs/a.log", records(0, ends[i]));
        load(0, "logs");
        expect_each_once(ends[i]);
    }
}

Test(known_files, grown_rotated_and_replaced_between_runs)
{
    load_first(3000);
    th_write("logs/a.log.1", records(0, 4000));
    th_write("logs/a.log", records(4000, 4500));
    sh("gzip logs/a.log.1");
    cr_assert_eq(reported(load(0, "logs"), "inserted"), 1500);
    expect_each_once(4500);
}

Test(known_files, the_same_start_does_not_make_the_same_file)
{
    load_first(5000);
    th_write("logs/a.log", th_format("%s%s", records(0, 4999), records(6000, 6001)));
    cr_assert_eq(reported(load(0, "logs"), "inserted"), 5000);
}

Test(known_files, copies_in_one_run_are_separate_events)
{
    th_sql(PLAIN_TABLE);
    th_write("logs/a.log", records(0, 50));
    th_write("logs/b.log", records(0, 50));
    load(0, "logs");
    sh("touch -d yesterday logs/*");
    load(0, "logs");
    TH_EXPECT_SQL("100\n", "SELECT count() FROM t");
    th_write("logs/0.log", records(0, 50));
    load(0, "logs");
    TH_EXPECT_SQL("150\n", "SELECT count() FROM t");
}

Test(known_files, many_copies_keep_their_number_when_renamed)
{
    th_sql(PLAIN_TABLE);
    for (unsigned i = 0; i < 300; i++)
        th_write(th_format("logs/%u", i), records(i % 3, i % 3 + 1));
    load(0, "logs");
    sh("mv logs old; cp old/0 old/more");
    cr_assert_eq(reported(load(0, "old"), "inserted"), 1);
}

Test(known_files, a_compressed_twin_is_the_same_file)
{
    th_sql(PLAIN_TABLE);
    th_write("logs/a.log", records(0, 9000));
    sh("gzip -k logs/a.log");
    TH_EXPECT_HAS(load(0, "logs").out, "the same file as logs/a.log");
    load(0, "logs");
    sh("rm logs/a.log");
    load(0, "logs");
    expect_each_once(9000);
}

Test(known_files, a_twin_may_be_half_written_or_outgrown)
{
    th_sql(PLAIN_TABLE);
    th_write("half/a.log", records(0, 9000));
    sh("gzip -c half/a.log | head -c 20000 > half/a.log.gz || true");
    load(0, "half");
    th_write("b.log", records(9000, 9100));
    sh("gzip b.log");
    th_write("b.log", records(9000, 9200));
    load(0, "b.log.gz b.log");
    load(0, "b.log.gz b.log");
    expect_each_once(9200);
}

Test(known_files, a_cut_download_goes_on_once_it_is_whole)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, 20000));
    sh("gzip a.log; head -c 50000 a.log.gz > part.gz");
    const th_result cut = load(1, "part.gz");
    TH_EXPECT_HAS(cut.out, "damaged");
    cr_assert_gt(reported(cut, "inserted"), 5000);
    cr_assert_eq(reported(load(1, "part.gz"), "read"), 0);
    sh("mv a.log.gz part.gz");
    load(0, "part.gz");
    expect_each_once(20000);
}

Test(known_files, an_unfinished_line_waits_while_the_file_is_open_for_writing)
{
    th_sql(PLAIN_TABLE);
    const char *path = th_write("a.log", th_format("%s{\"id\":10,\"msg\":\"rec", records(0, 10)));
    FILE *writer = fopen(path, "ae");
    const th_result first = load(0, "a.log");
    cr_assert_eq(reported(first, "read"), 10);
    TH_EXPECT_HAS(first.out, "still being written");
    fputs("ord 10 of the set\"}", writer);
    fclose(writer);
    load(0, "a.log");
    expect_each_once(11);
}

Test(known_files, a_table_made_again_is_a_new_target)
{
    load_first(100);
    th_sql("DROP TABLE t SYNC");
    th_sql(PLAIN_TABLE);
    load(0, "logs");
    load(0, "logs");
    expect_each_once(100);
}

Test(known_files, so_is_one_that_had_rejected_everything)
{
    th_sql("CREATE TABLE t (id UInt32, msg UUID) ENGINE = MergeTree ORDER BY id");
    th_write("a.log", records(0, 10));
    load(3, "a.log");
    th_sql("DROP TABLE t SYNC");
    th_sql(PLAIN_TABLE);
    load(0, "a.log");
    expect_each_once(10);
}

Test(known_files, an_emptied_table_stops_the_run_and_names_force)
{
    load_first(100);
    th_sql("TRUNCATE TABLE t");
    TH_EXPECT_HAS(load(1, "logs").err, "--force");
    load(0, "logs --force");
    load(0, "logs");
    expect_each_once(100);
}

Test(known_files, so_does_one_that_has_a_ttl)
{
    th_sql("CREATE TABLE t (id UInt32, msg String, day Date DEFAULT today()) ENGINE = MergeTree "
           "ORDER BY id TTL day + 30");
    th_write("a.log", records(0, 10));
    load(0, "a.log");
    th_sql("TRUNCATE TABLE t");
    TH_EXPECT_HAS(load(1, "a.log").err, "--force");
}

Test(known_files, another_address_is_the_same_target)
{
    load_first(100);
    const th_result again = th_shell("rowhaul load logs --table %s.t --url http://localhost:%s",
                                     th_database(), strrchr(th_url(), ':') + 1);
    cr_assert_eq(again.status, 0, "%s", again.err);
    expect_each_once(100);
}

Test(known_files, a_later_run_loads_what_was_filtered_out)
{
    th_sql("CREATE TABLE t (id UInt32, _timestamp DateTime) ENGINE = MergeTree ORDER BY id");
    sh("for i in $(seq 0 2999); do echo \"{\\\"id\\\":$i,\\\"ts\\\":$((1700000000 + i % 3))}\"; "
       "done > a.log");
    const th_result first = load(0, "a.log --until 1700000001 " SMALL_BATCHES);
    cr_assert_eq(reported(first, "inserted"), 1000);
    cr_assert_eq(reported(first, "filtered"), 2000);
    TH_EXPECT_HAS(th_rowhaul("status").out, "filtered");
    cr_assert_eq(reported(load(0, "a.log --until 1700000001"), "read"), 0);
    cr_assert_eq(reported(load(0, "a.log --until 1700000002"), "inserted"), 1000);
    cr_assert_eq(reported(load(0, "a.log"), "read"), 1000);
    TH_EXPECT_SQL("3000\t3000\n", "SELECT count(), uniqExact(id) FROM t");
}

Test(known_files, the_state_folder_is_no_input)
{
    th_sql(PLAIN_TABLE);
    th_write("logs/a.log", th_format("%snot json\n", records(0, 10)));
    load(3, "logs --state logs/state --rejects logs/bad.ndjson");
    cr_assert_eq(reported(load(0, "logs --state logs/state --rejects logs/bad.ndjson"), "read"), 0);
}

Test(known_files, a_cut_file_is_no_part_of_one_whose_table_is_gone)
{
    load_first(20000);
    sh("gzip -c logs/a.log > a.gz; head -c 50000 a.gz > part.gz");
    TH_EXPECT_HAS(load(1, "part.gz").out, "begins like a longer file");
    th_sql("DROP TABLE t SYNC");
    th_sql(PLAIN_TABLE);
    cr_assert_gt(reported(load(1, "part.gz"), "inserted"), 5000);
}

Test(known_files, changes_are_found_among_many_that_are_skipped)
{
    th_sql(PLAIN_TABLE);
    for (unsigned i = 0; i < 700; i++)
        th_write(th_format("logs/%u.log", i), records(i, i + 1));
    sh("cd logs; tar cf 350.tar 351.log 352.log 353.log; rm 35[123].log");
    load(0, "logs");
    th_write("logs/1.log", th_format("%s%s", records(1, 2), records(700, 701)));
    th_write("logs/600.log", th_format("%s%s", records(600, 601), records(701, 702)));
    th_write("logs/601a.log", records(702, 703));
    sh("mv logs/603.log logs/603.old.log");
    cr_assert_eq(reported(load(0, "logs"), "read"), 3);
    expect_each_once(703);
    cr_assert_eq(reported(load(0, "logs"), "read"), 0);
}
