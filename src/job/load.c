#include <rowhaul/load.h>

#include "base/clock.h"
#include "base/error.h"
#include "job/create.h"
#include "job/hash.h"
#include "job/read/feed.h"
#include "job/read/paths.h"
#include "job/read/queue.h"
#include "job/start.h"
#include "journal/claims.h"

#include <sched.h>

enum { LARGEST_PIECE = 4 << 20, SMALLEST_PIECE = 4096, PIECES_IN_BUDGET = 64 };

typedef struct {
    rh_run run;
    const char *const *paths;
    size_t path_count;
    int claim;
} load;

static uint64_t usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (uint64_t)CPU_COUNT(&cores) : 1;
}

static void tune(rh_run *run)
{
    rh_settings *settings = &run->settings;
    if (!settings->threads)
        settings->threads = usable_cores();
    /* So that a rate is kept from second to second, not only on average. */
    if (settings->rate)
        settings->batch_rows = RH_MIN(settings->batch_rows, settings->rate);
    /* Each worker holds a piece, its columns and its body. */
    const size_t share = settings->memory / RH_MAX(PIECES_IN_BUDGET, settings->threads * 12);
    run->piece_bytes = RH_MAX(RH_MIN(share, LARGEST_PIECE), SMALLEST_PIECE);
    run->filters = rh_hash_text(rh_hash_text(rh_hash_text(0, settings->since), settings->until),
                                settings->reason);
    rh_settings_reject_limit(settings, &run->reject_limit);
}

/* All that can go wrong here does so before anything is read or written. */
static rh_status prepare(load *l, rh_err *err)
{
    rh_run *run = &l->run;
    const rh_settings *settings = &run->settings;
    RH_TRY(rh_settings_check(settings, err));
    tune(run);
    run->view_settings = *settings;
    run->view_settings.log = rh_repeats_logger(&run->repeats);
    RH_TRY(rh_list_input(settings, l->paths, l->path_count, run->dead_letters, settings->rejects,
                         &run->listing, err));
    for (size_t i = 0; i < rh_listing_count(run->listing); i++)
        run->bytes_total += rh_listing_item(run->listing, i)->size;

    RH_TRY(rh_server_open(settings, &run->server, err));
    run->compress = rh_server_wants_compression(run->server);
    /* A server on our own cores gains nothing from more batches than there are cores, and one
     * that has just been filled comes on top of these. */
    run->most_batches =
        RH_MIN(settings->concurrency,
               rh_server_is_local(run->server) ? RH_MAX(usable_cores(), 2) - 1 : UINT64_MAX);
    RH_TRY(rh_create_missing_table(settings, run->server, l->paths, l->path_count,
                                   run->dead_letters, err));
    RH_TRY(rh_run_refresh_view(run, NULL, err));
    if (run->view->schema.chosen)
        run->chosen_table = rh_strdup(run->view->schema.chosen->full_name);

    char *folder = rh_state_folder(settings);
    const rh_status status = rh_journal_open(folder, true, &run->journal, err);
    free(folder);
    return status;
}

static void start_and_feed(rh_pipeline *pipeline, void *context)
{
    load *l = context;
    rh_start_job(&l->run, l->paths, l->path_count, &l->claim);
    if (!l->run.stop_reading)
        rh_feed(pipeline, &l->run);
}

/* Gives the job's number, or 0 if it did nothing. */
static uint64_t end_job(load *l)
{
    rh_run *run = &l->run;
    if (!run->read_all) {
        rh_err err;
        rh_err_set(&err, RH_STOPPED, "interrupted");
        rh_run_fail(run, &err);
    }
    rh_queue_close(run);
    if (l->claim < 0)
        return 0;
    rh_journal_begin(run->journal, RH_JOURNAL_WRITE);
    rh_journal_sync(run->journal);
    const bool kept = rh_journal_close_job(run->journal, run->job.id, !run->failure.status);
    rh_run_end_transaction(run);
    rh_claim_release(run->journal, run->job.id, l->claim);
    return kept ? (uint64_t)run->job.id : 0;
}

static void describe(rh_run *run, uint64_t job, rh_report *report)
{
    report->job = job;
    report->target = rh_strdup(rh_server_endpoint_name(run->server, 0));
    report->embedded = rh_settings_local_folder(&run->settings) != NULL;
    report->rejected_earlier = run->job.rejected;
    if (report->counts.rejected || report->rejected_earlier)
        report->rejects_path = rh_strdup(run->rejects.path);
    report->counters.journal_microseconds = (uint64_t)(rh_journal_seconds(run->journal) * 1e6);
}

static void close_run(rh_run *run)
{
    rh_rejects_close(&run->rejects);
    rh_journal_close(run->journal);
    rh_view_release(run->view);
    if (run->server)
        rh_server_close(run->server);
    if (run->listing)
        rh_listing_free(run->listing);
    rh_slab_pool_close(&run->slabs);
    rh_repeats_close(&run->repeats);
    rh_arena_free(&run->arena);
    pthread_mutex_destroy(&run->lock);
    pthread_mutex_destroy(&run->counting);
    rh_dict_free(&run->counted_tables);
    free(run->other_rows);
    free(run->files);
    free(run->chosen_table);
}

static rh_status run_load(const rh_config *config, const char *const *paths, size_t path_count,
                          bool dead_letters, const rh_observer *observer, rh_report **report,
                          rh_err *err)
{
    const double start = rh_monotonic_seconds();
    load l = {.run = {.settings = *rh_config_settings(config), .dead_letters = dead_letters},
              .paths = paths,
              .path_count = path_count,
              .claim = -1};
    rh_run *run = &l.run;
    run->last_look = start;
    pthread_mutex_init(&run->lock, NULL);
    pthread_mutex_init(&run->counting, NULL);
    rh_slab_pool_init(&run->slabs);
    rh_repeats_init(&run->repeats, run->settings.log);
    *report = NULL;
    rh_status status = prepare(&l, err);
    if (status == RH_OK) {
        rh_ledger_init(&run->ledger);
        rh_pipeline_run(run, observer, start_and_feed, &l);
        const uint64_t job = end_job(&l);
        *err = run->failure;
        status = err->status;
        *report = rh_ledger_close(&run->ledger, status != RH_OK);
        describe(run, job, *report);
        (*report)->seconds = rh_monotonic_seconds() - start;
    }
    close_run(run);
    return status;
}

rh_status rh_load(const rh_config *config, const char *const *paths, size_t path_count,
                  const rh_observer *observer, rh_report **report, rh_err *err)
{
    return run_load(config, paths, path_count, false, observer, report, err);
}

rh_status rh_replay(const rh_config *config, const char *const *paths, size_t path_count,
                    const rh_observer *observer, rh_report **report, rh_err *err)
{
    return run_load(config, paths, path_count, true, observer, report, err);
}
