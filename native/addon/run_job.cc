#include "addon/run_job.h"

#include <chrono>
#include <optional>

#include "addon/convert.h"
#include "addon/fresh_copy.h"
#include "addon/run_tensors.h"
#include "addon/session_values.h"

namespace halfbox::addon {
namespace {

class RunJob : public PromisedJob {
 public:
  RunJob(const Napi::CallbackInfo& args, Napi::Object settings,
         std::shared_ptr<const ort::Session> session)
      : session_(std::move(session)),
        feeds_(to_feeds(args[1])),
        fetches_(to_fetches(args[2], settings.Get("targets"), feeds_)),
        tentative_(settings.Get("tentative").ToBoolean()),
        control_(to_run_control(settings, /*quiet=*/tentative_)),
        in_place_(fetches_.names.size()) {
    id = to_int64(args[0]);
    if (!fetches_.loans.empty()) attempt_ = to_run_control(settings, /*quiet=*/true);
    if (settings.Get("terminate").ToBoolean()) terminate();
    if (settings.Has("warmUpRuns")) warm_up_runs_ = to_int(settings.Get("warmUpRuns"));
  }

  void execute() override {
    // Let go here, so that the last reference is never dropped on the event loop.
    const auto session = std::move(session_);
    if (tentative_ && !are_finite(feeds_))
      throw Error("NOT_FINITE", "A feed holds NaN or an infinity.");
    if (attempt_ && run_in_place(*session)) return;
    for (int i = 0; i <= warm_up_runs_; ++i) {
      for (auto& value : fetches_.values) value.reset();
      run(*session, control_);
    }
  }

  void cancel() override { terminate(); }

  Napi::Value result(Napi::Env env) override {
    auto outputs = Napi::Array::New(env, in_place_.size());
    for (uint32_t i = 0; i < in_place_.size(); ++i)
      outputs.Set(i, from_tensor(env, fetches_.values[i].get(), in_place_[i]));
    auto run = Napi::Object::New(env);
    run.Set("outputs", outputs);
    run.Set("milliseconds", elapsed_.count());
    return run;
  }

 private:
  void terminate() const {
    control_.terminate();
    if (attempt_) attempt_->terminate();
  }

  void run(const ort::Session& session, const ort::RunControl& control) {
    const auto start = std::chrono::steady_clock::now();
    session.run(feeds_, fetches_, control);
    elapsed_ = std::chrono::steady_clock::now() - start;
  }

  // The runtime has no code for a target of the wrong shape. So any failure leads to a run without
  // targets, which fails in its turn if they were not the cause.
  bool run_in_place(const ort::Session& session) {
    std::vector<bool> has_target;
    for (const auto& value : fetches_.values) has_target.push_back(value != nullptr);
    for (const Loan& loan : fetches_.loans) fault_in(loan.data, loan.size);
    try {
      run(session, *attempt_);
    } catch (const Error&) {
      return false;
    }
    in_place_ = has_target;
    return true;
  }

  std::shared_ptr<const ort::Session> session_;
  Tensors feeds_, fetches_;
  bool tentative_;
  ort::RunControl control_;
  std::optional<ort::RunControl> attempt_;
  int warm_up_runs_ = 0;
  std::vector<bool> in_place_;
  std::chrono::duration<double, std::milli> elapsed_{};
};

}  // namespace

std::unique_ptr<PromisedJob> make_run_job(const Napi::CallbackInfo& args,
                                          std::shared_ptr<const ort::Session> session) {
  return std::make_unique<RunJob>(args, args[3].As<Napi::Object>(), std::move(session));
}

}  // namespace halfbox::addon
