/* Which writes to the journal are synced, as the harness's preloaded library sees it. */
#include "faults/harness/shim.h"
#include "support/harness.h"

#define QUEUED "- --set queue.backpressure=queue "

static void make_input(unsigned records)
{
    th_sql("CREATE TABLE t (id UInt32, timestamp DateTime) ENGINE = MergeTree ORDER BY id");
    th_shell("seq -f '{\"id\":%%g,\"timestamp\":\"2024-05-06T07:08:09Z\"}' %u > a.log", records);
}

static const char *load_command(const char *arguments)
{
    return th_format("rowhaul load --url %s --table %s.t --state disk %s", th_url(), th_database(),
                     arguments);
}

/* False if the load ended well with fewer syncs than that. */
static bool power_fails_at_sync(unsigned nth, const char *arguments)
{
    const th_result run =
        th_shell("env LD_PRELOAD='" BUILD_FOLDER "/libfaults_shim.so' "
                 "ASAN_OPTIONS=\"$ASAN_OPTIONS:verify_asan_link_order=0\" " SHIM_FOLDER
                 "=\"$(realpath disk)\" " SHIM_ORDER "='%d %d %u 0 0' %s",
                 SHIM_POWER_CUT, CALL_SYNC, nth, load_command(arguments));
    const bool struck = strstr(run.err, SHIM_STRUCK);
    cr_assert(struck || run.status == 0, "%s", run.err);
    return struck;
}

Test(syncs, an_insert_takes_one)
{
    make_input(100);
    cr_assert_not(power_fails_at_sync(120, "a.log --batch-rows 1"));
    TH_EXPECT_SQL("100\n", "SELECT count() FROM t");
    cr_assert(power_fails_at_sync(100, "a.log --batch-rows 1 --force"));
}

/* Records that are filtered out lead to no insert, and so to no sync of its own. */
Test(syncs, a_file_of_the_queue_goes_only_when_the_journal_is_sure_to_know)
{
    make_input(8);
    const th_result stopped = th_shell(
        "%s & for i in $(seq 600); do rowhaul status --state disk | grep -q ' 1 row' && break; "
        "sleep 0.02; done; kill $!; wait; cp -a disk before; ls disk/queue",
        load_command(QUEUED "--rate 1 --concurrency 1 < <(cat a.log)"));
    cr_assert_str_not_empty(stopped.out, "%s", stopped.err);
    unsigned nth = 1;
    for (; power_fails_at_sync(nth, QUEUED "--since 2100-01-01T00:00:00Z < /dev/null"); nth++) {
        const th_result next = th_shell("%s", load_command(QUEUED "< /dev/null"));
        cr_assert_eq(next.status, 0, "after sync %u: %s", nth, next.err);
        th_shell("rm -r disk; cp -a before disk");
    }
    cr_assert_gt(nth, 2);
}
