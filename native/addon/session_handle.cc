#include "addon/session_handle.h"

#include "addon/convert.h"
#include "addon/job_hub.h"
#include "addon/run_job.h"
#include "addon/session_values.h"

namespace halfbox::addon {
namespace {

using Arguments = const Napi::CallbackInfo&;
using SharedSession = std::shared_ptr<const ort::Session>;

struct LoadJob : PromisedJob {
  // The model's bytes are private to lib/, so a reference is enough to keep them in place.
  LoadJob(Arguments args, SharedSession& destination)
      : library_path(to_text(args[0])),
        settings(to_session_settings(args[2].As<Napi::Object>())),
        model(args[1]),
        model_reference(Napi::Persistent(args[1].As<Napi::Object>())),
        destination(destination) {}

  void execute() override {
    session = std::make_shared<ort::Session>(ort::open_runtime(library_path), model.bytes(),
                                             model.length, settings);
  }

  Napi::Value result(Napi::Env env) override {
    destination = session;
    auto described = Napi::Object::New(env);
    described.Set("inputs", from_value_infos(env, session->inputs()));
    described.Set("outputs", from_value_infos(env, session->outputs()));
    return described;
  }

  std::string library_path;
  ort::SessionSettings settings;
  ArrayView model;
  Napi::ObjectReference model_reference;
  SharedSession session;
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
       Handle::InstanceMethod("cancel", &Handle::cancel),
       Handle::InstanceMethod("endProfiling", &Handle::end_profiling),
       Handle::InstanceMethod("release", &Handle::release)});
}

}  // namespace halfbox::addon
