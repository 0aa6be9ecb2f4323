// A session's settings and tensors, in the shapes that lib/runtime/addon.ts declares.
#pragma once

#include <napi.h>

#include "ort/session.h"

namespace halfbox::addon {

ort::SessionSettings to_session_settings(Napi::Object settings);
ort::RunControl to_run_control(Napi::Object settings);

struct Feeds : ort::NamedValues {
  std::vector<Napi::ObjectReference> lent_arrays;
};

// Copies all but lent data. N-API cannot pin memory, and a user may detach a buffer during the run.
Feeds to_feeds(Napi::Value tensors);

// Copies into memory that V8 owns, because Electron forbids external ArrayBuffers.
Napi::Object from_tensor(Napi::Env env, const ort::OrtValue* value);
Napi::Array from_value_infos(Napi::Env env, const std::vector<ort::ValueInfo>& infos);

}  // namespace halfbox::addon
