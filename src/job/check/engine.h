#pragma once

#include "config/settings.h"

/* For a check that must not start the embedded engine: fails if its library is not there. */
RH_MUST_USE rh_status rh_check_engine_installed(const rh_settings *settings, rh_err *err);
