#include "journal/rejects.h"

#include "base/error.h"
#include "base/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

void rh_rejects_init(rh_rejects *rejects, rh_journal *journal, const char *path)
{
    *rejects = (rh_rejects){.journal = journal, .path = rh_absolute_path(path), .fd = -1};
    pthread_mutex_init(&rejects->lock, NULL);
}

void rh_rejects_close(rh_rejects *rejects)
{
    if (!rejects->path)
        return;
    if (rejects->fd >= 0)
        close(rejects->fd);
    pthread_mutex_destroy(&rejects->lock);
    free(rejects->path);
}

static void forget_tail(rh_journal *journal, const char *path)
{
    RH_JOURNAL_RUN(journal, "DELETE FROM rejects_tail WHERE path = ?", RH_TEXT(path));
}

/* The caller holds the file's lock. A file that was replaced or added to since is left as it is:
 * an entry too many does less harm than one too few. */
static rh_status cut_tail(rh_journal *journal, int fd, const char *path, rh_err *err)
{
    struct stat file;
    if (fstat(fd, &file) != 0)
        return rh_fail(err, RH_IO, "cannot read %s: %s", path, strerror(errno));
    rh_journal_begin(journal, RH_JOURNAL_READ);
    const int64_t excess =
        RH_JOURNAL_RUN(journal,
                       "SELECT ?3 - start FROM rejects_tail WHERE path = ?1 AND inode = ?2 AND "
                       "?3 BETWEEN start AND start + length",
                       RH_TEXT(path), RH_INT(file.st_ino), RH_INT(file.st_size));
    RH_TRY(rh_journal_end(journal, err));
    if (!excess)
        return RH_OK;
    if (ftruncate(fd, file.st_size - excess) != 0)
        return rh_fail(err, RH_IO, "cannot shorten %s: %s", path, strerror(errno));
    return rh_sync(fd, path, err);
}

static rh_status recover_file(rh_journal *journal, const char *path, rh_err *err)
{
    const int fd = open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    rh_status status = RH_OK;
    if (fd >= 0) {
        flock(fd, LOCK_EX);
        status = cut_tail(journal, fd, path, err);
    }
    if (status == RH_OK) {
        rh_journal_begin(journal, RH_JOURNAL_SYNC);
        forget_tail(journal, path);
        status = rh_journal_end(journal, err);
    }
    if (fd >= 0)
        close(fd);
    return status;
}

rh_status rh_rejects_recover(rh_journal *journal, rh_err *err)
{
    char **paths = NULL;
    size_t count = 0;
    rh_journal_begin(journal, RH_JOURNAL_READ);
    sqlite3_stmt *rows = rh_journal_bind(journal, "SELECT path FROM rejects_tail", NULL);
    while (rh_journal_step(journal, rows))
        *RH_PUSH(paths, count) = rh_strdup(rh_row_text(rows, 0));
    rh_status status = rh_journal_end(journal, err);
    for (size_t i = 0; i < count; i++) {
        if (status == RH_OK)
            status = recover_file(journal, paths[i], err);
        free(paths[i]);
    }
    free(paths);
    return status;
}

static rh_status open_file(rh_rejects *rejects, rh_err *err)
{
    if (rejects->fd >= 0)
        return RH_OK;
    char *copy = rh_strdup(rejects->path);
    const rh_status status = rh_make_folder(dirname(copy), err);
    free(copy);
    RH_TRY(status);
    return rh_open_for_append(rejects->path, &rejects->fd, err);
}

/* As another program, or a run with another journal, may have left it. */
static bool ends_in_mid_line(const char *path, const struct stat *file)
{
    const int fd = S_ISREG(file->st_mode) && file->st_size ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (fd < 0)
        return false;
    char last;
    const bool open_line = pread(fd, &last, 1, file->st_size - 1) == 1 && last != '\n';
    close(fd);
    return open_line;
}

static rh_status append(rh_rejects *rejects, const rh_str *entries, size_t count, rh_err *err)
{
    RH_TRY(open_file(rejects, err));
    flock(rejects->fd, LOCK_EX);
    RH_TRY(cut_tail(rejects->journal, rejects->fd, rejects->path, err));

    struct stat file;
    if (fstat(rejects->fd, &file) != 0)
        return rh_fail(err, RH_IO, "cannot read %s: %s", rejects->path, strerror(errno));
    const rh_str line_end = {"\n", ends_in_mid_line(rejects->path, &file)};
    size_t length = line_end.len;
    for (size_t i = 0; i < count; i++)
        length += entries[i].len;
    rh_journal_begin(rejects->journal, RH_JOURNAL_SYNC);
    RH_JOURNAL_RUN(rejects->journal, "REPLACE INTO rejects_tail VALUES (?, ?, ?, ?)",
                   RH_TEXT(rejects->path), RH_INT(file.st_ino), RH_INT(file.st_size),
                   RH_INT(length));
    RH_TRY(rh_journal_end(rejects->journal, err));

    RH_TRY(rh_write_all(rejects->fd, rejects->path, line_end, err));
    for (size_t i = 0; i < count; i++)
        RH_TRY(rh_write_all(rejects->fd, rejects->path, entries[i], err));
    return rh_sync(rejects->fd, rejects->path, err);
}

rh_status rh_rejects_commit(rh_rejects *rejects, const rh_str *entries, size_t count,
                            void (*commit)(void *context), void *context, rh_err *err)
{
    pthread_mutex_lock(&rejects->lock);
    rh_status status = count ? append(rejects, entries, count, err) : RH_OK;
    if (status == RH_OK) {
        /* Until this is on disk, a power cut takes the entries back. With none, nothing outside the
         * journal rests on it before an insert is announced, which syncs. */
        rh_journal_begin(rejects->journal, count ? RH_JOURNAL_SYNC : RH_JOURNAL_WRITE);
        if (count)
            forget_tail(rejects->journal, rejects->path);
        commit(context);
        status = rh_journal_end(rejects->journal, err);
    }
    if (count && rejects->fd >= 0)
        flock(rejects->fd, LOCK_UN);
    pthread_mutex_unlock(&rejects->lock);
    return status;
}
