#include <rowhaul/target.h>

#include "base/error.h"
#include "clickhouse/probe.h"
#include "job/check/engine.h"

#include <unistd.h>

typedef void visitor(void *context, const rh_check_finding *finding);

static rh_status probe(const rh_settings *settings, visitor *visit, void *context, rh_err *err)
{
    rh_server *server = NULL;
    RH_TRY(rh_server_open(settings, &server, err));
    rh_probe_findings findings = rh_probe(server);
    rh_server_close(server);
    rh_status status = RH_OK;
    for (size_t i = 0; i < findings.count; i++) {
        const rh_probe_finding *found = &findings.items[i];
        char *detail = rh_format("%s%s%s", found->text, found->remedy ? "; " : "",
                                 found->remedy ? found->remedy : "");
        const char *verdict = found->ok ? "ok" : found->blocks ? "failed" : "warning";
        visit(context, &(rh_check_finding){found->subject, verdict, detail});
        if (found->blocks && status == RH_OK)
            status = rh_fail(err, RH_SERVER, "a load would fail: the %s check did not pass",
                             found->subject);
        free(detail);
    }
    rh_probe_findings_free(&findings);
    return status;
}

/* Starting the engine would make its folder. */
static rh_status foresee_embedded(const rh_settings *settings, const char *folder, visitor *visit,
                                  void *context, rh_err *err)
{
    RH_TRY(rh_check_engine_installed(settings, err));
    char *detail = rh_format("the first load will make %s for the embedded engine", folder);
    visit(context, &(rh_check_finding){"folder", "ok", detail});
    free(detail);
    return RH_OK;
}

rh_status rh_check_target(const rh_config *config, visitor *visit, void *context, rh_err *err)
{
    const rh_settings *settings = rh_config_settings(config);
    RH_TRY(rh_settings_check(settings, err));
    const char *folder = rh_settings_local_folder(settings);
    if (!folder || access(folder, F_OK) == 0)
        return probe(settings, visit, context, err);
    return foresee_embedded(settings, folder, visit, context, err);
}
