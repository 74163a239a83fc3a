#include "job/run.h"

#include "base/clock.h"
#include "base/error.h"

void rh_run_fail(rh_run *run, const rh_err *err)
{
    pthread_mutex_lock(&run->lock);
    if (!run->failure.status)
        run->failure = *err;
    pthread_mutex_unlock(&run->lock);
    run->stop_sending = true;
    run->stop_reading = true;
}

bool rh_run_check(rh_run *run, rh_status status, const rh_err *err)
{
    if (status != RH_OK)
        rh_run_fail(run, err);
    return status == RH_OK;
}

bool rh_run_end_transaction(rh_run *run)
{
    rh_err err;
    return rh_run_check(run, rh_journal_end(run->journal, &err), &err);
}

bool rh_run_start_thread(rh_run *run, pthread_t *thread, void *(*work)(void *), void *context)
{
    const int code = pthread_create(thread, NULL, work, context);
    rh_err err;
    return !code || rh_run_check(run,
                                 rh_fail(&err, RH_IO,
                                         "cannot start a thread (%s): lower --threads "
                                         "or --concurrency",
                                         strerror(code)),
                                 &err);
}

bool rh_run_pause(rh_run *run, double seconds)
{
    return rh_pause(&run->stop_reading, seconds);
}

rh_patience rh_run_patience(rh_run *run)
{
    return (rh_patience){&run->stop_reading, &run->failing};
}

rh_view *rh_run_view(rh_run *run)
{
    pthread_mutex_lock(&run->lock);
    rh_view *view = run->view;
    view->users++;
    pthread_mutex_unlock(&run->lock);
    return view;
}

void rh_view_release(rh_view *view)
{
    if (!view || --view->users)
        return;
    rh_schema_view_close(&view->schema);
    rh_dict_free(&view->tables);
    free(view->stored);
    free(view);
}

rh_status rh_run_refresh_view(rh_run *run, const rh_view *stale, rh_err *err)
{
    rh_view *view = rh_alloc(1, sizeof *view);
    view->users = 1;
    /* The first view is opened before the run has a journal, and is impatient only until then. */
    const rh_patience patience = run->journal ? rh_run_patience(run) : (rh_patience){0};
    const rh_status status =
        rh_schema_view_open(&run->view_settings, run->server, patience, &view->schema, err);
    view->schema.patience = rh_run_patience(run);
    pthread_mutex_lock(&run->lock);
    if (status == RH_OK && (!stale || stale == run->view)) {
        rh_view *old = run->view;
        run->view = view;
        view = old;
    }
    pthread_mutex_unlock(&run->lock);
    rh_view_release(view);
    return status;
}

rh_stored rh_view_count(rh_run *run, rh_view *view, const rh_table *table, rh_stored more)
{
    pthread_mutex_lock(&run->lock);
    const uint32_t known = view->tables.count;
    const uint32_t number =
        rh_dict_add(&view->tables, (rh_str){(const char *)&table, sizeof table});
    if (number == known)
        view->stored = rh_grow(view->stored, known, sizeof *view->stored);
    view->stored[number].parts += more.parts;
    view->stored[number].rows += more.rows;
    const rh_stored sum = view->stored[number];
    pthread_mutex_unlock(&run->lock);
    return sum;
}

int64_t rh_run_next_load_time(rh_run *run)
{
    const int64_t now = rh_wall_milliseconds();
    pthread_mutex_lock(&run->lock);
    const int64_t next = run->job.last_load_ms = RH_MAX(now, run->job.last_load_ms + 1);
    pthread_mutex_unlock(&run->lock);
    return next;
}

rh_tracked *rh_run_track(rh_run *run, const rh_file_row *row)
{
    const uint32_t number = rh_ledger_file(&run->ledger, row->name);
    pthread_mutex_lock(&run->lock);
    rh_tracked *file = rh_arena_alloc(&run->arena, sizeof *file);
    *file = (rh_tracked){.row = *row, .read = row->extent, .number = number};
    const char **texts[] = {&file->row.name, &file->row.identity, &file->row.member,
                            &file->row.version};
    for (size_t i = 0; i < RH_COUNT_OF(texts); i++)
        if (*texts[i])
            *texts[i] = rh_arena_copy(&run->arena, rh_str_of(*texts[i])).ptr;
    *RH_PUSH(run->files, run->file_count) = file;
    pthread_mutex_unlock(&run->lock);
    return file;
}
