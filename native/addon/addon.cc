#include <napi.h>

#include "addon/job_hub.h"
#include "addon/kernel_exports.h"
#include "addon/session_handle.h"
#include "ort/runtime.h"

namespace {

void stop_threads(const Napi::CallbackInfo& args) {
  halfbox::addon::JobHub::of(args.Env()).stop_threads();
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  halfbox::ort::disable_telemetry();
  halfbox::addon::JobHub::install(env);
  halfbox::addon::export_kernels(env, exports);
  exports.Set("SessionHandle", halfbox::addon::define_session_handle(env));
  exports.Set("stopThreads", Napi::Function::New(env, stop_threads));
  return exports;
}

}  // namespace

NODE_API_MODULE(halfbox, initialise)
