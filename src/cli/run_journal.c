/* status and undo. */
#include "base/error.h"
#include "base/timestamp.h"
#include "cli/command.h"
#include "cli/console.h"
#include "cli/text.h"
#include "config/value.h"

#include <rowhaul/load.h>

#include <inttypes.h>
#include <unistd.h>

enum { DONE_FILES_ON_TERMINAL = 10 };

typedef struct {
    size_t most_done; /* of a job's finished files, how many to list */
    uint64_t job;
    size_t done;
    bool any_unfinished;
    cli_grid files;
} job_list;

static void end_job(job_list *list)
{
    rh_buf out = {0};
    cli_grid_flush(&list->files, &out);
    if (list->done > list->most_done)
        cli_add_line(&out, "  and %s more that are done; `rowhaul status | less` lists them",
                     cli_count(list->done - list->most_done).text);
    cli_flush(&out, stdout);
    list->done = 0;
}

static void begin_job(job_list *list, const rh_job_entry *entry)
{
    char started[RH_TIME_TEXT_MAX];
    rh_time_format((rh_time){entry->job_started, 0}, 0, started);
    rh_buf out = {0};
    cli_add_line(&out, "job %" PRIu64 "  %s  %s  %s, %s rejected  %s", entry->job, entry->job_state,
                 started, cli_counted(entry->job_inserted, "row").text,
                 cli_count(entry->job_rejected).text, entry->target);
    cli_flush(&out, stdout);
    list->job = entry->job;
    list->any_unfinished |=
        strcmp(entry->job_state, "done") != 0 && strcmp(entry->job_state, "undone") != 0;
}

static void list_entry(void *context, const rh_job_entry *entry)
{
    job_list *list = context;
    if (entry->job != list->job) {
        end_job(list);
        begin_job(list, entry);
    }
    if (entry->file && (strcmp(entry->file_state, "done") != 0 || list->done++ < list->most_done))
        cli_grid_row(&list->files, entry->file_state, cli_size((double)entry->file_bytes).text,
                     entry->file);
}

int cli_run_status(const cli_call *call)
{
    job_list list = {.most_done = isatty(STDOUT_FILENO) ? DONE_FILES_ON_TERMINAL : SIZE_MAX,
                     .files.alignment = "lrl"};
    rh_err err;
    const rh_status status = rh_list_jobs(call->config, list_entry, &list, &err);
    end_job(&list);
    fflush(stdout);
    if (status != RH_OK)
        return cli_fail(&err);
    rh_buf advice = {0};
    if (!list.job)
        cli_add_line(&advice, "No jobs. Each embedded folder and each --state has a journal of its "
                              "own: give the options of the load.");
    if (list.any_unfinished)
        cli_add_line(&advice, "To finish a job, run its command again.");
    if (advice.len)
        cli_console_say(&advice, NULL);
    return CLI_DONE;
}

typedef struct {
    bool confirmed;
    uint64_t rows;
} undoing;

static void show_step(void *context, const rh_undo_step *step)
{
    undoing *undo = context;
    undo->rows += step->rows;
    rh_buf out = {0};
    cli_add_line(&out, "%s: %s", step->table, cli_counted(step->rows, "row").text);
    cli_add_line(&out, "  %s", step->statement);
    cli_flush(&out, stdout);
    fflush(stdout);
    if (!undo->confirmed)
        return;
    rh_buf wait = {0};
    cli_add_line(&wait, "Waiting for ClickHouse to delete them from every part and replica; "
                        "system.mutations shows how far it is.");
    cli_console_say(&wait, NULL);
}

int cli_run_undo(const cli_call *call)
{
    rh_err err;
    uint64_t job = 0;
    if (!rh_parse_count(rh_str_of(call->operands.items[0]), &job)) {
        rh_err_set(&err, RH_USAGE, "undo takes a job's number, which `rowhaul status` shows");
        return cli_fail(&err);
    }
    undoing undo = {.confirmed = call->confirmed};
    if (rh_undo(call->config, job, call->confirmed, show_step, &undo, &err) != RH_OK)
        return cli_fail(&err);
    rh_buf advice = {0};
    if (call->confirmed)
        cli_add_line(&advice, "Deleted %s of job %" PRIu64 ". Its files can be loaded again.",
                     cli_counted(undo.rows, "row").text, job);
    else
        cli_add_line(&advice, "Nothing was deleted. To do so: rowhaul undo %" PRIu64 " --yes%s",
                     job, call->same_target);
    cli_console_say(&advice, NULL);
    return CLI_DONE;
}
