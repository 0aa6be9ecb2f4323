#include "addon/session_handle.h"

#include "addon/convert.h"
#include "addon/job_hub.h"
#include "addon/run_job.h"
#include "addon/session_values.h"
#include "ort/providers/adapters.h"
#include "ort/providers/cuda.h"

namespace halfbox::addon {
namespace {

using Arguments = const Napi::CallbackInfo&;
using SharedSession = std::shared_ptr<const ort::Session>;

struct LoadJob : PromisedJob {
  // The model's bytes and the settings' weights are private to lib/, so references are enough to
  // keep them in place.
  LoadJob(Arguments args, SharedSession& destination)
      : library_path(to_text(args[0])),
        settings(to_session_settings(args[2].As<Napi::Object>())),
        model(args[1]),
        model_reference(Napi::Persistent(args[1].As<Napi::Object>())),
        settings_reference(Napi::Persistent(args[2].As<Napi::Object>())),
        runtime_log_severity(to_int(args[3])),
        destination(destination) {}

  void execute() override {
    session = std::make_shared<ort::Session>(ort::open_runtime(library_path, runtime_log_severity),
                                             model.bytes(), model.length, settings);
    if (settings.records_placement) placement = session->placement();
  }

  Napi::Value result(Napi::Env env) override {
    destination = session;
    auto described = Napi::Object::New(env);
    described.Set("inputs", from_value_infos(env, session->inputs()));
    described.Set("outputs", from_value_infos(env, session->outputs()));
    described.Set("placement", from_placement(env, placement));
    return described;
  }

  std::string library_path;
  ort::SessionSettings settings;
  ArrayView model;
  Napi::ObjectReference model_reference, settings_reference;
  int runtime_log_severity;
  SharedSession session;
  std::vector<ort::PlacedNode> placement;
  SharedSession& destination;
};

struct ProbeCudaJob : PromisedJob {
  void execute() override { driver = ort::probe_cuda_driver(); }

  Napi::Value result(Napi::Env env) override {
    auto found = Napi::Object::New(env);
    found.Set("version", driver.version);
    found.Set("error", driver.error);
    found.Set("computeCapabilities",
              to_array(env, driver.compute_capabilities, [](int each) { return each; }));
    return found;
  }

  ort::CudaDriver driver;
};

struct ListAdaptersJob : PromisedJob {
  void execute() override { adapters = ort::list_adapters(); }

  Napi::Value result(Napi::Env env) override {
    return to_array(env, adapters, [&](const ort::Adapter& adapter) {
      auto entry = Napi::Object::New(env);
      entry.Set("name", adapter.name);
      entry.Set("isSoftware", adapter.is_software);
      return entry;
    });
  }

  std::vector<ort::Adapter> adapters;
};

// Queued behind the pending runs, so that they finish first.
struct ReleaseJob : PromisedJob {
  ReleaseJob(SharedSession session, JobQueue& queue) : session(std::move(session)), queue(queue) {}

  void execute() override { session.reset(); }

  Napi::Value result(Napi::Env env) override {
    queue.stop();
    return env.Undefined();
  }

  SharedSession session;
  JobQueue& queue;
};

class SessionHandle : public Napi::ObjectWrap<SessionHandle> {
 public:
  explicit SessionHandle(Arguments args) : ObjectWrap(args) {
    guarded(args.Env(), [&] {
      queue_ = JobHub::of(args.Env()).start_queue(to_int(args[0]));
      return args.This();
    });
  }

  Napi::Value load(Arguments args) {
    return guarded(args.Env(), [&] { return submit(std::make_unique<LoadJob>(args, session_)); });
  }

  Napi::Value probe_cuda(Arguments args) {
    return guarded(args.Env(), [&] { return submit(std::make_unique<ProbeCudaJob>()); });
  }

  Napi::Value list_adapters(Arguments args) {
    return guarded(args.Env(), [&] { return submit(std::make_unique<ListAdaptersJob>()); });
  }

  Napi::Value run(Arguments args) {
    return guarded(args.Env(), [&] { return submit(make_run_job(args, loaded())); });
  }

  void cancel(Arguments args) { queue_->cancel(to_int64(args[0])); }

  Napi::Value end_profiling(Arguments args) {
    return guarded(args.Env(), [&] {
      loaded()->end_profiling();
      return args.Env().Undefined();
    });
  }

  Napi::Value release(Arguments args) {
    return guarded(args.Env(), [&] {
      return submit(std::make_unique<ReleaseJob>(std::move(session_), *queue_));
    });
  }

 private:
  const SharedSession& loaded() const {
    if (!session_) throw Error("CLOSED", "The session has been released. Create a new one.");
    return session_;
  }

  Napi::Value submit(std::unique_ptr<PromisedJob> job) {
    return JobHub::of(Env()).submit(*queue_, Value(), std::move(job));
  }

  // Touched only on the JavaScript thread.
  SharedSession session_;
  std::shared_ptr<JobQueue> queue_;
};

}  // namespace

Napi::Function define_session_handle(Napi::Env env) {
  using Handle = SessionHandle;
  return Handle::DefineClass(
      env, "SessionHandle",
      {Handle::InstanceMethod("load", &Handle::load), Handle::InstanceMethod("run", &Handle::run),
       Handle::InstanceMethod("probeCuda", &Handle::probe_cuda),
       Handle::InstanceMethod("listAdapters", &Handle::list_adapters),
       Handle::InstanceMethod("cancel", &Handle::cancel),
       Handle::InstanceMethod("endProfiling", &Handle::end_profiling),
       Handle::InstanceMethod("release", &Handle::release)});
}

}  // namespace halfbox::addon
