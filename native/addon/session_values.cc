#include "addon/session_values.h"

#include <cstring>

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

ort::Owned<ort::OrtValue> to_tensor(const std::string& name, Napi::Object tensor, Feeds& feeds) {
  const auto type = static_cast<ort::ElementType>(to_int(tensor.Get("type")));
  const Shape shape = to_shape(tensor.Get("dims"));
  const size_t count = element_count(shape);
  if (type == ort::kString) {
    const std::vector<std::string> strings = map_array(tensor.Get("data"), to_text);
    require(strings.size() == count, "the feed '", name, "' of shape ", shape, " needs ", count,
            " strings; received ", strings.size());
    auto value = ort::allocate_tensor(type, shape);
    for (size_t i = 0; i < count; ++i) ort::set_string(value.get(), i, strings[i]);
    return value;
  }
  const ArrayView data(tensor.Get("data"));
  const size_t size = ort::byte_count(type, count);
  require(data.length == size, "the feed '", name, "' of shape ", shape, " needs ", size,
          " bytes; received ", data.length);
  if (tensor.Get("lent").ToBoolean()) {
    feeds.lent_arrays.push_back(Napi::Persistent(tensor.Get("data").As<Napi::Object>()));
    return ort::borrow_tensor(type, shape, data.data);
  }
  auto value = ort::allocate_tensor(type, shape);
  if (size > 0) std::memcpy(ort::TensorView(value.get()).data, data.bytes(), size);
  return value;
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

ort::RunControl to_run_control(Napi::Object settings) {
  return {to_log_settings(settings), to_entries(settings.Get("config"), to_text)};
}

Feeds to_feeds(Napi::Value tensors) {
  Feeds feeds;
  feeds.values = map_array(tensors, [&](Napi::Value item) {
    const auto tensor = item.As<Napi::Object>();
    return to_tensor(feeds.names.emplace_back(to_text(tensor.Get("name"))), tensor, feeds);
  });
  return feeds;
}

Napi::Object from_tensor(Napi::Env env, const ort::OrtValue* value) {
  const ort::TensorView view(value);
  auto tensor = Napi::Object::New(env);
  tensor.Set("type", static_cast<int>(view.type));
  tensor.Set("dims", from_shape(env, view.shape));
  if (view.type == ort::kString) {
    auto strings = Napi::Array::New(env, view.count());
    for (uint32_t i = 0; i < view.count(); ++i) strings.Set(i, ort::get_string(value, i));
    tensor.Set("data", strings);
    return tensor;
  }
  const size_t size = ort::byte_count(view.type, view.count());
  auto buffer = Napi::ArrayBuffer::New(env, size);
  if (size > 0) std::memcpy(buffer.Data(), view.data, size);
  tensor.Set("data", buffer);
  return tensor;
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
