#pragma once

#include <napi.h>

namespace halfbox::addon {

void export_kernels(Napi::Env env, Napi::Object exports);

}  // namespace halfbox::addon
