// A session's settings and ports, in the shapes that lib/runtime/addon.ts declares.
#pragma once

#include <napi.h>

#include "ort/session.h"

namespace halfbox::addon {

ort::SessionSettings to_session_settings(Napi::Object settings);
// A quiet run does not log its failure, unless the settings ask for more than warnings.
ort::RunControl to_run_control(Napi::Object settings, bool quiet);

Napi::Array from_value_infos(Napi::Env env, const std::vector<ort::ValueInfo>& infos);
Napi::Array from_placement(Napi::Env env, const std::vector<ort::PlacedNode>& nodes);

}  // namespace halfbox::addon
