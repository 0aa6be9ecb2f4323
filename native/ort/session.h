#pragma once

#include <mutex>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "ort/providers/append.h"
#include "ort/value.h"

namespace halfbox::ort {

struct LogSettings {
  std::optional<std::string> name;
  std::optional<int> severity, verbosity;
};

// The contents of a weights file. They are needed only until the session has loaded.
struct ExternalFile {
  std::string path;
  void* data;
  size_t size;
};

struct SessionSettings {
  std::optional<int> intra_op_threads, inter_op_threads, optimization_level;
  bool memory_arena = true;
  bool memory_pattern = true;
  bool parallel = false;
  std::optional<std::string> optimized_model_path, profile_prefix;
  std::vector<std::pair<std::string, int64_t>> free_dimensions;
  LogSettings log;
  ConfigEntries config;
  // In the order in which they may claim nodes. The CPU takes the rest.
  std::vector<ProviderSettings> providers;
  std::vector<ExternalFile> external_files;
  bool records_placement = false;
};

struct PlacedNode {
  std::string provider, domain, op;
};

struct ValueInfo {
  std::string name;
  // Absent for a sequence or a map.
  std::optional<ElementType> type;
  Shape shape;
  std::vector<std::string> dimension_names;
};

struct NamedValues {
  std::vector<std::string> names;
  std::vector<Owned<OrtValue>> values;
};

class RunControl {
 public:
  RunControl(const LogSettings& log, const ConfigEntries& config);
  // Safe from any thread. The run fails before its next node.
  void terminate() const { succeeded(api().RunOptionsSetTerminate(options_.get())); }
  const OrtRunOptions* options() const { return options_.get(); }

 private:
  Owned<OrtRunOptions> options_;
};

// A loaded model, with the halfbox domain.
class Session {
 public:
  Session(const Runtime& runtime, const void* model, size_t size, const SessionSettings& settings);
  Session(const Session&) = delete;
  Session& operator=(const Session&) = delete;
  ~Session();

  std::vector<ValueInfo> inputs() const;
  std::vector<ValueInfo> outputs() const;
  // Only with `records_placement`.
  std::vector<PlacedNode> placement() const;
  // Writes into the fetches that have a value, and gives one to each of the others. It fails if a
  // value has another type or shape than its output.
  void run(const NamedValues& feeds, NamedValues& fetches, const RunControl& control) const;
  void end_profiling() const;

 private:
  std::unique_lock<std::mutex> lock_device() const;

  bool shares_device_;
  Owned<OrtSession> session_;
};

}  // namespace halfbox::ort
