#pragma once

#include <napi.h>

namespace halfbox::addon {

// The class that lib/runtime/addon.ts declares as SessionHandle.
Napi::Function define_session_handle(Napi::Env env);

}  // namespace halfbox::addon
