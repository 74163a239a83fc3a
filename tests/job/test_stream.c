/* Standard input, and its queue. */
#include "fixtures.h"

#include <signal.h>

#define QUEUE "--set queue.backpressure=queue --set queue.path=q "

/* A load that has stored its first ten records, and whose server is now down. */
static piped_load start_outage(server_process **server, const char *arguments)
{
    *server = th_private_server((server_process){0});
    th_sql(HEADER_TABLE);
    const piped_load piped = start_piped(th_format("--table t %s", arguments));
    say(piped, records(0, 10));
    await_sql("10\n", "SELECT count() FROM t");
    await_journal(10);
    server_kill(*server);
    return piped;
}

Test(stream, rows_land_while_the_pipe_is_still_open)
{
    th_sql(PLAIN_TABLE);
    const piped_load piped = start_piped("--table t");
    say(piped, records(0, 1));
    await_sql("1\n", "SELECT count() FROM t");
    say(piped, records(1, 9000));
    await_sql("9000\n", "SELECT count() FROM t");
    finish(piped, 0);
    expect_each_once(9000);
}

Test(stream, so_does_the_last_syslog_line)
{
    th_sql("CREATE TABLE t (message String) ENGINE = MergeTree ORDER BY tuple()");
    const piped_load piped = start_piped("--table t");
    say(piped, "<14>1 2024-01-02T03:04:05Z host app - - - hello\n");
    await_sql("hello\n", "SELECT message FROM t");
    finish(piped, 0);
}

Test(stream, the_same_input_twice_is_twice_the_events)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, 10));
    load(0, "- < <(gzip -c a.log)");
    load(0, "- < <(cat a.log)");
    TH_EXPECT_SQL("20\n", "SELECT count() FROM t");
}

Test(stream, refused_rows_are_found_without_reading_again)
{
    th_sql("CREATE TABLE t (id UInt32, msg String, CONSTRAINT c CHECK id != 99) "
           "ENGINE = MergeTree ORDER BY id");
    th_write("a.log", records(0, 100));
    cr_assert_eq(reported(load(3, "- < <(cat a.log)"), "rejected"), 1);
    expect_each_once(99);
}

Test(stream, a_stop_puts_what_was_read_in_the_rejects)
{
    server_process *server = NULL;
    const piped_load piped = start_outage(&server, "--set retry.max_elapsed=0.3");
    say(piped, records(10, 100));
    cr_assert_eq(reported(finish(piped, 1), "rejected"), 90);
    th_restart(server);
    cr_assert_eq(th_rowhaul("replay bad").status, 0);
    expect_each_once(100);
}

Test(stream, sigterm_sends_what_has_come)
{
    th_sql(PLAIN_TABLE);
    const piped_load piped = start_piped("--table t");
    say(piped, th_format("%s{\"id\":10,", records(0, 10)));
    await_sql("10\n", "SELECT count() FROM t");
    kill(piped.process.pid, SIGTERM);
    cr_assert_eq(th_wait(piped.process).status, 1);
    fclose(piped.input);
    TH_EXPECT_HAS(th_read(th_path("bad")).ptr, "unfinished");
}

Test(stream, each_run_is_a_job_of_its_own)
{
    th_sql(HEADER_TABLE);
    const piped_load piped = start_piped("--table t");
    say(piped, records(0, 10));
    await_journal(10);
    kill(piped.process.pid, SIGKILL);
    finish(piped, 128 + SIGKILL);
    th_write("a.log", records(10, 15));
    cr_assert_eq(reported(load(0, "- < <(cat a.log)"), "job"), 2);
    cr_assert_null(strstr(th_rowhaul("status").out, "partial"));
    cr_assert_eq(th_rowhaul("undo 2 --yes").status, 0);
    expect_each_once(10);
}

Test(stream, sigterm_ends_a_wait_for_the_first_byte)
{
    th_sql(PLAIN_TABLE);
    const piped_load piped = start_piped("--table t");
    await_shell(th_format("rowhaul status %s 2>&1 | grep -q partial", target()));
    kill(piped.process.pid, SIGTERM);
    cr_assert_eq(th_wait(piped.process).status, 1);
    fclose(piped.input);
}

Test(stream, a_silent_pipe_holds_up_no_file_before_it)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, 10));
    const piped_load piped = start_piped("--table t a.log");
    await_sql("10\n", "SELECT count() FROM t");
    finish(piped, 0);
}

static void expect_queue_survives_a_kill(const char *arguments, const char *first_bytes)
{
    server_process *server = NULL;
    const piped_load piped = start_outage(&server, arguments);
    say(piped, records(10, 5000));
    await_shell("[ $(zcat -f q/* | grep -c '\"id\":4999,') = 1 ]");
    say(piped, "\n");
    await_shell("zcat -f q/* | grep -qx ''");
    cr_assert_str_eq(th_shell("head -qc 1 q/* | od -An -tx1 -w1 -v | sort -u").out, first_bytes);
    kill(piped.process.pid, SIGKILL);
    finish(piped, 128 + SIGKILL);
    th_restart(server);
    sh("rm pipe");
    const piped_load silent = start_piped("--table t " QUEUE);
    await_sql("5000\n", "SELECT count() FROM t");
    finish(silent, 0);
    expect_each_once(5000);
    cr_assert_str_eq(th_shell("ls q").out, "");
}

Test(queue, survives_a_kill)
{
    expect_queue_survives_a_kill(QUEUE, " 7b\n");
}

/* Gives how many of its 3000 records were stored. */
static unsigned long stop_with_a_backlog(void)
{
    const piped_load piped =
        start_piped("--table t --rate 500 --concurrency 1 --set queue.buffer_size=10KB " QUEUE);
    say(piped, records(0, 3000));
    await_shell("grep -q '\"id\":2999,' q/*");
    await_sql("1\n", "SELECT count() > 0 FROM t");
    kill(piped.process.pid, SIGTERM);
    finish(piped, 1);
    return strtoul(th_sql("SELECT count() FROM t"), NULL, 10);
}

static void expect_backlog_loads(unsigned long sent)
{
    load(0, "- " QUEUE "< /dev/null");
    TH_EXPECT_SQL(th_format("%lu\n", 3000 - sent), "SELECT count() FROM t");
    cr_assert_str_eq(th_shell("ls q").out, "");
}

static void expect_unsent_records_outlast(const char *statement)
{
    th_sql(PLAIN_TABLE WINDOW);
    const unsigned long sent = stop_with_a_backlog();
    th_sql("%s", statement);
    expect_backlog_loads(sent);
}

Test(queue, unsent_records_outlast_a_truncation)
{
    expect_unsent_records_outlast("TRUNCATE TABLE t");
}

Test(queue, and_a_table_made_again)
{
    expect_unsent_records_outlast(
        "CREATE OR REPLACE TABLE t (id UInt32) ENGINE = MergeTree ORDER BY id");
}

Test(queue, undo_leaves_what_was_never_sent)
{
    th_sql(HEADER_TABLE);
    const unsigned long sent = stop_with_a_backlog();
    cr_assert_eq(th_rowhaul("undo 1 --yes").status, 0);
    expect_backlog_loads(sent);
}

Test(queue, a_missing_file_stops_the_run_until_it_is_back)
{
    th_sql(PLAIN_TABLE);
    stop_with_a_backlog();
    sh("mv q elsewhere");
    const th_result stopped = load(1, "- " QUEUE "< /dev/null");
    TH_EXPECT_HAS(stopped.err, "Put it back");
    cr_assert_null(strstr(strstr(stopped.err, "/q/") + 1, "/q/"), "%s", stopped.err);
    sh("mv elsewhere q");
    load(0, "- " QUEUE "< /dev/null");
    expect_each_once(3000);
}

Test(queue, or_until_its_loss_is_accepted)
{
    th_sql(PLAIN_TABLE);
    const unsigned long sent = stop_with_a_backlog();
    sh("rm q/*");
    th_write("a.log", records(3000, 3005));
    TH_EXPECT_HAS(load(1, "- " QUEUE "< <(cat a.log)").err, "--in-doubt skip");
    TH_EXPECT_SQL(th_format("%lu\n", sent), "SELECT count() FROM t");
    TH_EXPECT_HAS(load(0, "- --in-doubt skip " QUEUE "< <(cat a.log)").err, "are lost");
    cr_assert_null(strstr(load(0, "- " QUEUE "< /dev/null").err, "lost"));
    TH_EXPECT_SQL(th_format("%lu\n", sent + 5), "SELECT count() FROM t");
}

Test(queue, a_damaged_file_has_a_remedy_too)
{
    th_sql(PLAIN_TABLE);
    stop_with_a_backlog();
    sh("sed -i s/record/RECORD/ q/*");
    const th_result stopped = load(1, "- " QUEUE "< /dev/null");
    TH_EXPECT_HAS(stopped.err, "move it away");
    cr_assert_null(strstr(stopped.err, "--force"), "%s", stopped.err);
    sh("mv q elsewhere");
    TH_EXPECT_HAS(load(0, "- --in-doubt skip " QUEUE "< /dev/null").err, "are lost");
}

Test(queue, may_be_compressed)
{
    expect_queue_survives_a_kill(QUEUE "--set queue.compression=gzip", " 1f\n");
}

/* The pipe would block if nothing took the input while the server is down. */
static void expect_outage_is_ridden_out(const char *arguments, const char *while_down)
{
    server_process *server = NULL;
    const piped_load piped = start_outage(&server, arguments);
    cr_assert_str_eq(th_shell("ls q").out, "", "nothing is queued while all is well");
    say(piped, records(10, 40000));
    await_shell(while_down);
    th_restart(server);
    cr_assert_eq(reported(finish(piped, 0), "inserted"), 40000);
    expect_each_once(40000);
    cr_assert_str_eq(th_shell("ls q").out, "");
}

Test(queue, error_mode_queues_during_an_outage_in_files_of_the_given_size)
{
    expect_outage_is_ridden_out(
        QUEUE "--set queue.mode=error --set queue.file_size=20KB --set queue.buffer_size=10KB",
        "[ $(ls q | wc -l) -gt 5 -a -z \"$(find q -size +20000c -type f)\" ]");
}

Test(queue, backpressure_mode_queues_after_its_duration)
{
    expect_outage_is_ridden_out(QUEUE
                                "--set queue.mode=backpressure "
                                "--set queue.backpressure_duration=0.2 "
                                "--set queue.strict_order=false --set queue.drain_rate=100000",
                                "[ -n \"$(ls q)\" ]");
}

static void expect_dropped_input_is_rejected(const char *arguments)
{
    server_process *server = NULL;
    const piped_load piped = start_outage(&server, arguments);
    say(piped, records(10, 40000));
    th_restart(server);
    const th_result result = finish(piped, 3);
    cr_assert_eq(reported(result, "read"), 40000);
    TH_EXPECT_HAS(result.err, "dropped");
    cr_assert_eq(th_rowhaul("replay bad").status, 0);
    expect_each_once(40000);
}

Test(queue, dropped_input_is_counted_as_rejected)
{
    expect_dropped_input_is_rejected("--set queue.backpressure=drop");
}

Test(queue, a_full_queue_may_drop)
{
    expect_dropped_input_is_rejected(QUEUE
                                     "--set queue.full=drop --set queue.size=50KB "
                                     "--set queue.file_size=20KB --set queue.buffer_size=10KB");
}

Test(queue, a_full_queue_blocks_until_there_is_room)
{
    th_sql(PLAIN_TABLE);
    th_write("a.log", records(0, 5000));
    load(0,
         "- " QUEUE "--set queue.size=50KB --set queue.file_size=20KB --set queue.buffer_size=10KB "
         "--set flush_period=0.05 < <(cat a.log)");
    expect_each_once(5000);
}
