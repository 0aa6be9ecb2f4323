#include "addon/session_values.h"

#include "addon/convert.h"

namespace halfbox::addon {
namespace {

template <class Convert>
auto optional_property(Napi::Object object, const char* name, const Convert& convert) {
  const Napi::Value value = object.Get(name);
  return value.IsUndefined() ? std::nullopt : std::optional(convert(value));
}

// From an array of [key, value].
template <class Convert>
auto to_entries(Napi::Value entries, const Convert& convert) {
  return map_array(entries, [&](Napi::Value entry) {
    const auto pair = entry.As<Napi::Array>();
    return std::pair(to_text(pair.Get(0U)), convert(pair.Get(1U)));
  });
}

ort::LogSettings to_log_settings(Napi::Object settings) {
  return {optional_property(settings, "logName", to_text),
          optional_property(settings, "logSeverity", to_int),
          optional_property(settings, "logVerbosity", to_int)};
}

ort::CudaSettings to_cuda_settings(Napi::Value value) {
  const auto settings = value.As<Napi::Object>();
  return {to_text(settings.Get("libraryPath")), to_int(settings.Get("device")),
          settings.Get("allowsTf32").ToBoolean()};
}

}  // namespace

ort::SessionSettings to_session_settings(Napi::Object settings) {
  return {optional_property(settings, "intraOpThreads", to_int),
          optional_property(settings, "interOpThreads", to_int),
          optional_property(settings, "optimizationLevel", to_int),
          settings.Get("memoryArena").ToBoolean(),
          settings.Get("memoryPattern").ToBoolean(),
          settings.Get("parallel").ToBoolean(),
          optional_property(settings, "optimizedModelPath", to_text),
          optional_property(settings, "profilePrefix", to_text),
          to_entries(settings.Get("freeDimensions"), to_int64),
          to_log_settings(settings),
          to_entries(settings.Get("config"), to_text),
          optional_property(settings, "cuda", to_cuda_settings)};
}

ort::RunControl to_run_control(Napi::Object settings, bool quiet) {
  constexpr int kLogOnlyFatal = 4;
  ort::LogSettings log = to_log_settings(settings);
  if (quiet && log.severity.value_or(ort::kLogWarnings) >= ort::kLogWarnings)
    log.severity = kLogOnlyFatal;
  return {log, to_entries(settings.Get("config"), to_text)};
}

Napi::Array from_value_infos(Napi::Env env, const std::vector<ort::ValueInfo>& infos) {
  return to_array(env, infos, [&](const ort::ValueInfo& info) {
    auto entry = Napi::Object::New(env);
    entry.Set("name", info.name);
    if (info.type) entry.Set("type", static_cast<int>(*info.type));
    Napi::Array shape = from_shape(env, info.shape);
    for (uint32_t i = 0; i < info.shape.size(); ++i) {
      if (info.shape[i] < 0) shape.Set(i, info.dimension_names[i]);
    }
    entry.Set("shape", shape);
    return entry;
  });
}

}  // namespace halfbox::addon
