#include "ort/session.h"

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "ort/ops/domain.h"
#include "ort/reserved_threads.h"
#include "ort/session_abi.h"

namespace halfbox::ort {
namespace {

void add_external_files(const std::vector<ExternalFile>& files, OrtSessionOptions* options) {
  std::vector<std::filesystem::path> paths(files.size());
  std::vector<const PathChar*> names(files.size());
  std::vector<char*> contents(files.size());
  std::vector<size_t> sizes(files.size());
  // The runtime refuses a null pointer, which is what an empty array has.
  static char nothing = 0;
  for (size_t i = 0; i < files.size(); ++i) {
    paths[i] = std::filesystem::u8path(files[i].path);
    names[i] = paths[i].c_str();
    contents[i] = files[i].data ? static_cast<char*>(files[i].data) : &nothing;
    sizes[i] = files[i].size;
  }
  check(session_api().AddExternalInitializersFromFilesInMemory(
            options, names.data(), contents.data(), sizes.data(), files.size()),
        "INVALID_ARGUMENT");
}

Owned<OrtSessionOptions> make_options(const Runtime& runtime, const SessionSettings& settings) {
  auto owned = create<OrtSessionOptions>(api().CreateSessionOptions);
  OrtSessionOptions* options = owned.get();
  const auto set = [&](auto setter, auto... values) {
    check(setter(options, values...), "INVALID_ARGUMENT");
  };
  append_providers(runtime, settings.providers, options);
  if (!settings.external_files.empty()) add_external_files(settings.external_files, options);
  if (settings.records_placement)
    set(api().AddSessionConfigEntry, "session.record_ep_graph_assignment_info", "1");
  if (settings.intra_op_threads) set(api().SetIntraOpNumThreads, *settings.intra_op_threads);
  if (settings.inter_op_threads) set(api().SetInterOpNumThreads, *settings.inter_op_threads);
  if (settings.optimization_level) {
    set(api().SetSessionGraphOptimizationLevel,
        static_cast<GraphOptimizationLevel>(*settings.optimization_level));
  }
  if (!settings.memory_arena) set(api().DisableCpuMemArena);
  if (!settings.memory_pattern) set(api().DisableMemPattern);
  if (settings.parallel) set(api().SetSessionExecutionMode, kParallelExecution);
  if (const auto& path = settings.optimized_model_path) {
    set(api().SetOptimizedModelFilePath, std::filesystem::u8path(*path).c_str());
  }
  if (const auto& prefix = settings.profile_prefix) {
    set(api().EnableProfiling, std::filesystem::u8path(*prefix).c_str());
  }
  if (settings.log.name) set(api().SetSessionLogId, settings.log.name->c_str());
  if (settings.log.severity) set(api().SetSessionLogSeverityLevel, *settings.log.severity);
  if (settings.log.verbosity) set(api().SetSessionLogVerbosityLevel, *settings.log.verbosity);
  for (const auto& [name, length] : settings.free_dimensions) {
    set(api().AddFreeDimensionOverrideByName, name.c_str(), length);
  }
  for (const auto& [key, value] : settings.config) {
    set(api().AddSessionConfigEntry, key.c_str(), value.c_str());
  }
  return owned;
}

// The caller's thread is one of each pool. By default a pool has one for each physical core, of
// which only this upper bound is known.
int64_t threads_to_start(const SessionSettings& settings) {
  const auto for_pool = [](std::optional<int> asked) {
    const int64_t size = asked.value_or(0);
    return std::max<int64_t>(size > 0 ? size : std::thread::hardware_concurrency(), 1) - 1;
  };
  return for_pool(settings.intra_op_threads) +
         (settings.parallel ? for_pool(settings.inter_op_threads) : 0);
}

// It can pin only threads of its own making to cores, and does so when it chooses their number.
bool runtime_pins_threads(const SessionSettings& settings) {
  return settings.intra_op_threads.value_or(0) == 0 ||
         std::any_of(settings.config.begin(), settings.config.end(), [](const auto& entry) {
           return entry.first == "session.intra_op_thread_affinities";
         });
}

std::vector<ValueInfo> describe(const OrtSession* session,
                                decltype(Api::SessionGetInputCount) count,
                                decltype(Api::SessionGetInputName) name,
                                decltype(Api::SessionGetInputTypeInfo) type_info) {
  std::vector<ValueInfo> values(get<size_t>(count, session));
  for (size_t i = 0; i < values.size(); ++i) {
    ValueInfo& value = values[i];
    value.name = create<char>(name, session, i, default_allocator()).get();
    const auto info = create<OrtTypeInfo>(type_info, session, i);
    const auto* tensor =
        get<const OrtTensorTypeAndShapeInfo*>(api().CastTypeInfoToTensorInfo, info.get());
    if (!tensor) continue;
    value.type = get<ElementType>(api().GetTensorElementType, tensor);
    value.shape = shape_of(tensor);
    std::vector<const char*> names(value.shape.size(), "");
    check(api().GetSymbolicDimensions(tensor, names.data(), names.size()));
    value.dimension_names.assign(names.begin(), names.end());
  }
  return values;
}

std::vector<const char*> c_strings(const std::vector<std::string>& strings) {
  std::vector<const char*> pointers(strings.size());
  for (size_t i = 0; i < strings.size(); ++i) pointers[i] = strings[i].c_str();
  return pointers;
}

std::vector<OrtValue*> pointers_to(const std::vector<Owned<OrtValue>>& values) {
  std::vector<OrtValue*> pointers(values.size());
  for (size_t i = 0; i < values.size(); ++i) pointers[i] = values[i].get();
  return pointers;
}

}  // namespace

RunControl::RunControl(const LogSettings& log, const ConfigEntries& config)
    : options_(create<OrtRunOptions>(api().CreateRunOptions)) {
  if (log.name) check(api().RunOptionsSetRunTag(options_.get(), log.name->c_str()));
  if (log.severity) check(api().RunOptionsSetRunLogSeverityLevel(options_.get(), *log.severity));
  if (log.verbosity) check(api().RunOptionsSetRunLogVerbosityLevel(options_.get(), *log.verbosity));
  for (const auto& [key, value] : config) {
    check(api().AddRunConfigEntry(options_.get(), key.c_str(), value.c_str()), "INVALID_ARGUMENT");
  }
}

Session::Session(const Runtime& runtime, const void* model, size_t size,
                 const SessionSettings& settings)
    : shares_device_(std::any_of(settings.providers.begin(), settings.providers.end(),
                                 [](const auto& provider) { return provider.name == "webgpu"; })) {
  const auto device = lock_device();
  const auto options = make_options(runtime, settings);
  // The first load enters our domain in a process-wide table that the runtime does not lock.
  static std::mutex first_load;
  static bool domain_entered = false;
  std::unique_lock<std::mutex> lock(first_load);
  if (domain_entered) lock.unlock();

  std::optional<ReservedThreads> threads(threads_to_start(settings));
  if (runtime_pins_threads(settings)) {
    // They have shown that there is room, and now make way.
    threads.reset();
  } else {
    threads->supply(options.get());
  }

  OrtSession* session = nullptr;
  threads_of_loading_session = static_cast<size_t>(settings.intra_op_threads.value_or(0));
  check(api().CreateSessionFromArray(runtime.environment, model, size, options.get(), &session),
        "MODEL_LOAD_FAILED");
  session_.reset(session);
  if (lock) domain_entered = true;
}

Session::~Session() {
  const auto device = lock_device();
  session_.reset();
}

// All WebGPU sessions of a process share one command encoder and one pool of buffers, which the
// runtime does not lock.
std::unique_lock<std::mutex> Session::lock_device() const {
  // Never destroyed, as a session may outlast static objects.
  static auto* const webgpu = new std::mutex;
  return shares_device_ ? std::unique_lock(*webgpu) : std::unique_lock<std::mutex>();
}

std::vector<PlacedNode> Session::placement() const {
  const SessionApi& calls = session_api();
  const OrtEpAssignedSubgraph* const* parts = nullptr;
  const auto part_count =
      get<size_t>(calls.Session_GetEpGraphAssignmentInfo, session_.get(), &parts);
  std::vector<PlacedNode> placed;
  for (size_t part = 0; part < part_count; ++part) {
    const auto* provider = get<const char*>(calls.EpAssignedSubgraph_GetEpName, parts[part]);
    const OrtEpAssignedNode* const* nodes = nullptr;
    const auto count = get<size_t>(calls.EpAssignedSubgraph_GetNodes, parts[part], &nodes);
    for (size_t i = 0; i < count; ++i) {
      placed.push_back({provider, get<const char*>(calls.EpAssignedNode_GetDomain, nodes[i]),
                        get<const char*>(calls.EpAssignedNode_GetOperatorType, nodes[i])});
    }
  }
  return placed;
}

std::vector<ValueInfo> Session::inputs() const {
  return describe(session_.get(), api().SessionGetInputCount, api().SessionGetInputName,
                  api().SessionGetInputTypeInfo);
}

std::vector<ValueInfo> Session::outputs() const {
  return describe(session_.get(), api().SessionGetOutputCount, api().SessionGetOutputName,
                  api().SessionGetOutputTypeInfo);
}

void Session::run(const NamedValues& feeds, NamedValues& fetches, const RunControl& control) const {
  const std::vector<OrtValue*> inputs = pointers_to(feeds.values);
  std::vector<OrtValue*> outputs = pointers_to(fetches.values);
  const auto device = lock_device();
  check(api().Run(session_.get(), control.options(), c_strings(feeds.names).data(), inputs.data(),
                  inputs.size(), c_strings(fetches.names).data(), outputs.size(), outputs.data()),
        "RUN_FAILED");
  for (size_t i = 0; i < outputs.size(); ++i) {
    if (!fetches.values[i]) fetches.values[i].reset(outputs[i]);
  }
}

void Session::end_profiling() const {
  create<char>(api().SessionEndProfiling, session_.get(), default_allocator());
}

}  // namespace halfbox::ort
