#include "addon/session_values.h"

#include "addon/convert.h"
#include "base/error.h"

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

ort::ProviderSettings to_provider_settings(Napi::Value value) {
  const auto settings = value.As<Napi::Object>();
  return {to_text(settings.Get("name")), to_entries(settings.Get("options"), to_text),
          static_cast<uint32_t>(optional_property(settings, "argument", to_int64).value_or(0)),
          optional_property(settings, "libraryPath", to_text), to_text(settings.Get("remedy"))};
}

ort::ExternalFile to_external_file(Napi::Value value) {
  const auto entry = value.As<Napi::Array>();
  const ArrayView contents(entry.Get(1U));
  require(contents.type == napi_uint8_array, "a weights file must be a Uint8Array");
  return {to_text(entry.Get(0U)), contents.data, contents.length};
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
          map_array(settings.Get("providers"), to_provider_settings),
          map_array(settings.Get("externalFiles"), to_external_file),
          settings.Get("recordsPlacement").ToBoolean()};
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

Napi::Array from_placement(Napi::Env env, const std::vector<ort::PlacedNode>& nodes) {
  return to_array(env, nodes, [&](const ort::PlacedNode& node) {
    auto entry = Napi::Object::New(env);
    entry.Set("provider", node.provider);
    entry.Set("domain", node.domain);
    entry.Set("op", node.op);
    return entry;
  });
}

}  // namespace halfbox::addon
