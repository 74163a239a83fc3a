/* The dry run. Every record is mapped as in a load, into blocks that are thrown away. Explaining a
 * record cell by cell costs far more, so that is done for rejects and for a sample of the rest. */
#include "base/clock.h"
#include "base/error.h"
#include "job/check/stage.h"
#include "job/ledger.h"
#include "job/scan.h"

#include <inttypes.h>
#include <xxhash.h>

enum {
    ALL_EXPLAINED = 20000,
    ALL_EXPLAINED_CELLS = 500000, /* fewer rows of a wide table */
    THEN_ONE_IN = 128,
    PIECE_BYTES = 2 << 20,
    PIECE_RECORDS = 16384,
    /* As many as a load looks at before it trusts a file's times. */
    SURVEYED_IN_DOUBT = 200,
    SURVEYED_OTHERWISE = 3,
};

typedef struct {
    const rh_observer *observer;
    bool dead_letters;
    rh_stage stage;
    rh_mapper *mapper, *explainer; /* two, so that nothing is counted twice */
    rh_check_tally *tally;
    rh_ledger ledger;
    rh_dict rehearsed; /* forms, by their addresses */
    rh_err failure;
    double started, observed;
    uint64_t rows, bytes, cells_explained;

    rh_time_survey survey;
    uint32_t surveyed;
    bool judged;
    rh_err refusal;

    rh_counts piece;
    uint32_t piece_records;
    size_t piece_bytes;
} dry_run;

static void take_block(void *context, const rh_filled_block *filled)
{
    dry_run *run = context;
    if (run->refusal.status || run->failure.status)
        return;
    rh_ledger_count_table(&run->ledger, filled->form->table->full_name,
                          (rh_counts){.inserted = filled->block->rows}, 0);
    const uint32_t known = run->rehearsed.count;
    const rh_str address = {(const char *)&filled->form, sizeof filled->form};
    rh_err err;
    if (rh_dict_add(&run->rehearsed, address) == known &&
        rh_stage_rehearse(&run->stage, filled->form, run->tally, &err) != RH_OK)
        run->failure = err;
}

static void take_finding(void *context, rh_finding_kind kind, rh_str subject, const char *example,
                         uint64_t count)
{
    dry_run *run = context;
    if (!run->refusal.status)
        rh_ledger_add_finding(&run->ledger, kind, subject, example, count);
}

static void begin_piece(dry_run *run)
{
    const rh_batch_id batch = {.load_ms = rh_wall_milliseconds()};
    rh_mapper_begin(run->mapper, batch, 0);
    rh_mapper_begin(run->explainer, batch, 0);
    run->piece = (rh_counts){0};
    run->piece_records = 0;
    run->piece_bytes = 0;
}

static void observe(dry_run *run)
{
    const double now = rh_monotonic_seconds();
    if (!run->observer || !run->observer->progress || now - run->observed < 0.1)
        return;
    run->observed = now;
    const rh_counts totals = rh_ledger_totals(&run->ledger);
    const rh_progress progress = {.bytes_done = run->bytes,
                                  .inserted = totals.inserted,
                                  .rejected = totals.rejected,
                                  .seconds = now - run->started};
    if (!run->observer->progress(run->observer->context, &progress))
        rh_err_set(&run->failure, RH_STOPPED, "interrupted; nothing was written");
}

/* Of a refused file nothing would be read, so nothing is counted. */
static void end_piece(dry_run *run, const char *file)
{
    rh_mapper_flush(run->mapper);
    rh_counters counters = {.bytes_read = run->piece_bytes};
    rh_mapper_collect(run->mapper, &counters, take_finding, run);
    if (!run->refusal.status) {
        rh_ledger_add_counters(&run->ledger, &counters);
        rh_ledger_count_file(&run->ledger, rh_ledger_file(&run->ledger, file), run->piece, 0);
    }
    run->bytes += run->piece_bytes;
    begin_piece(run);
}

static void explain(dry_run *run, const char *file, const rh_record *record, uint64_t weight)
{
    rh_explanation explanation;
    rh_reject reject;
    rh_err err;
    if (rh_mapper_explain(run->explainer, record, file, &explanation, &reject, &err) ==
        RH_MAPPED_FAILURE) {
        run->failure = err;
        return;
    }
    run->cells_explained += explanation.cell_count;
    rh_check_tally_add(run->tally, &explanation, file, record->line, weight);
}

static void count_row(dry_run *run, const char *file, const rh_record *record)
{
    run->piece.inserted++;
    /* By a hash, as a fixed stride could fall in step with the input. */
    if (++run->rows <= ALL_EXPLAINED && run->cells_explained < ALL_EXPLAINED_CELLS)
        explain(run, file, record, 1);
    else if (XXH3_64bits(&run->rows, sizeof run->rows) % THEN_ONE_IN == 0)
        explain(run, file, record, THEN_ONE_IN);
}

static void count_reject(dry_run *run, const char *file, uint64_t line, const rh_reject *reject)
{
    run->piece.rejected++;
    char example[1024];
    snprintf(example, sizeof example, "%s:%" PRIu64 ": %s%s%s", file, line,
             reject->column ? reject->column : "", reject->column ? ": " : "", reject->error);
    rh_ledger_add_finding(&run->ledger, RH_FINDING_REJECTED, rh_str_of(reject->reason), example, 1);
    if (reject->destination && strcmp(reject->reason, "no_table") != 0)
        rh_ledger_count_table(&run->ledger, reject->destination, (rh_counts){.rejected = 1}, 0);
}

static void map_record(dry_run *run, const char *file, const rh_record *record)
{
    rh_reject reject;
    rh_err err;
    switch (rh_mapper_add(run->mapper, record, file, run->piece_records, &reject, &err)) {
    case RH_MAPPED_ROW:
        count_row(run, file, record);
        break;
    case RH_MAPPED_FILTERED:
        run->piece.filtered++;
        break;
    case RH_MAPPED_FAILURE:
        run->failure = err;
        break;
    case RH_MAPPED_REJECT:
    case RH_MAPPED_HELD:
        count_reject(run, file, record->line, &reject);
        explain(run, file, record, 1);
        break;
    }
}

static void judge_survey(dry_run *run, const char *file)
{
    rh_err err;
    if (!run->judged && rh_time_survey_verdict(&run->survey, file, &err) != RH_OK)
        run->refusal = err;
    run->judged = true;
}

static void survey(dry_run *run, const char *file, const rh_record *record)
{
    rh_time_survey_add(&run->survey, run->explainer, record);
    if (++run->surveyed >= (run->survey.fallbacks ? SURVEYED_IN_DOUBT : SURVEYED_OTHERWISE))
        judge_survey(run, file);
}

static rh_scan_step take_record(void *context, const char *file, const rh_record *record,
                                const rh_reject *reject)
{
    dry_run *run = context;
    if (!reject && !run->judged)
        survey(run, file, record);
    if (reject)
        count_reject(run, file, record->line, reject);
    else
        map_record(run, file, record);
    run->piece_bytes += record->raw.len;
    if (++run->piece_records >= PIECE_RECORDS || run->piece_bytes >= PIECE_BYTES) {
        judge_survey(run, file);
        end_piece(run, file);
    }
    if (run->piece_records % 256 == 1)
        observe(run);
    return run->failure.status   ? RH_SCAN_STOP
           : run->refusal.status ? RH_SCAN_NEXT_FILE
                                 : RH_SCAN_ON;
}

static void end_file(void *context, const char *file, rh_file_outcome outcome, const char *note)
{
    dry_run *run = context;
    judge_survey(run, file);
    end_piece(run, file);
    const bool refused = run->refusal.status;
    rh_ledger_end_file(&run->ledger, rh_ledger_file(&run->ledger, file),
                       refused ? RH_FILE_REFUSED : outcome, refused ? run->refusal.message : note);
    run->refusal.status = RH_OK;
    run->survey = (rh_time_survey){0};
    run->surveyed = 0;
    run->judged = false;
}

static rh_status read_all(dry_run *run, const rh_settings *settings, const char *const *paths,
                          size_t path_count, rh_err *err)
{
    run->mapper = rh_mapper_new(run->stage.view.router, take_block, run);
    run->explainer = rh_mapper_new(run->stage.view.router, NULL, NULL);
    begin_piece(run);
    const rh_scan_visitor visitor = {run, take_record, end_file};
    const rh_status status = rh_scan(settings, paths, path_count, run->dead_letters, &visitor, err);
    rh_mapper_free(run->explainer);
    rh_mapper_free(run->mapper);
    rh_dict_free(&run->rehearsed);
    if (status != RH_OK)
        return status;
    *err = run->failure;
    return run->failure.status;
}

static rh_status check(const rh_config *config, const char *const *paths, size_t path_count,
                       bool dead_letters, const rh_observer *observer, rh_check_result **result,
                       rh_err *err)
{
    const rh_settings *settings = rh_config_settings(config);
    RH_TRY(rh_settings_check(settings, err));
    dry_run run = {.observer = observer,
                   .dead_letters = dead_letters,
                   .tally = rh_alloc(1, sizeof *run.tally),
                   .started = rh_monotonic_seconds()};
    rh_ledger_init(&run.ledger);
    rh_status status = rh_stage_open(&run.stage, settings, paths, path_count, dead_letters, err);
    if (status == RH_OK)
        status = read_all(&run, settings, paths, path_count, err);
    rh_report *report = run.tally->result.report = rh_ledger_close(&run.ledger, false);
    const char *folder = rh_settings_local_folder(settings);
    report->embedded = folder != NULL;
    report->target =
        rh_strdup(run.stage.server ? rh_server_endpoint_name(run.stage.server, 0) : folder);
    report->seconds = rh_monotonic_seconds() - run.started;
    rh_stage_close(&run.stage);
    if (status == RH_OK)
        *result = &run.tally->result;
    else
        rh_check_free(&run.tally->result);
    return status;
}

rh_status rh_check(const rh_config *config, const char *const *paths, size_t path_count,
                   const rh_observer *observer, rh_check_result **result, rh_err *err)
{
    return check(config, paths, path_count, false, observer, result, err);
}

rh_status rh_check_replay(const rh_config *config, const char *const *paths, size_t path_count,
                          const rh_observer *observer, rh_check_result **result, rh_err *err)
{
    return check(config, paths, path_count, true, observer, result, err);
}
