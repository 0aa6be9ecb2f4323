#include <napi.h>

#include "addon/convert.h"
#include "addon/fresh_copy.h"
#include "addon/job_hub.h"
#include "addon/kernel_exports.h"
#include "addon/pin.h"
#include "addon/session_handle.h"
#include "ort/ops/domain.h"
#include "ort/runtime.h"

namespace {

void stop_threads(const Napi::CallbackInfo& args) {
  halfbox::addon::JobHub::of(args.Env()).stop_threads();
}

// (target, source, spendsSource)
Napi::Value copy_to_fresh(const Napi::CallbackInfo& args) {
  using namespace halfbox::addon;
  return guarded(args.Env(), [&] {
    const ArrayView target(args[0]);
    const ArrayView source(args[1]);
    halfbox::require(target.type == napi_uint8_array && source.type == napi_uint8_array &&
                         target.length == source.length,
                     "a copy needs two byte arrays of one length");
    halfbox::addon::copy_to_fresh(static_cast<uint8_t*>(target.data),
                                  static_cast<uint8_t*>(source.data), source.length,
                                  args[2].ToBoolean());
    return args[0];
  });
}

// (libraryPath)
Napi::Value built_in_providers(const Napi::CallbackInfo& args) {
  using namespace halfbox::addon;
  return guarded(args.Env(), [&] {
    return to_array(args.Env(), halfbox::ort::built_in_providers(to_text(args[0])),
                    [](const std::string& name) { return name; });
  });
}

// For the tests, which must cover every one.
Napi::Value operator_names(const Napi::CallbackInfo& args) {
  const auto names = halfbox::ort::operator_names();
  return halfbox::addon::to_array(args.Env(), std::vector(names.begin(), names.end()),
                                  [](const std::string& name) { return name; });
}

Napi::Object initialise(Napi::Env env, Napi::Object exports) {
  halfbox::ort::disable_telemetry();
  halfbox::addon::JobHub::install(env);
  halfbox::addon::export_kernels(env, exports);
  exports.Set("SessionHandle", halfbox::addon::define_session_handle(env));
  exports.Set("stopThreads", Napi::Function::New(env, stop_threads));
  exports.Set("copyToFresh", Napi::Function::New(env, copy_to_fresh));
  exports.Set("builtInProviders", Napi::Function::New(env, built_in_providers));
  exports.Set("operatorNames", Napi::Function::New(env, operator_names));
  exports.Set("canPin", halfbox::addon::can_pin());
  return exports;
}

}  // namespace

NODE_API_MODULE(halfbox, initialise)
