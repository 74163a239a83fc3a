#include "job/check/engine.h"

#include "base/error.h"
#include "clickhouse/engine_path.h"

#include <unistd.h>

rh_status rh_check_engine_installed(const rh_settings *settings, rh_err *err)
{
    char *path = rh_engine_path(settings->engine_library);
    const rh_status status =
        access(path, R_OK) == 0
            ? RH_OK
            : rh_fail(err, RH_IO,
                      "the embedded engine is not at %s: run rowhaul-fetch-engine, or give --url",
                      path);
    free(path);
    return status;
}
