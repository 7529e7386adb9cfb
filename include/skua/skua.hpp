// WebGPU's futures for C++20 coroutines.
//
//   skua::co::Task<uint32_t> readFirstWord(wgpu::Buffer buffer) {
//     const auto [status, message] = co_await skua::co::mapAsync(buffer, wgpu::MapMode::Read);
//     co_return *static_cast<const uint32_t*>(buffer.GetConstMappedRange());
//   }
//   const uint32_t word = skua::co::run(instance, readFirstWord(buffer));
//
// An operation starts when it is called, so many can be under way at once. Its coroutine resumes
// inside wgpuInstanceProcessEvents, which run() calls, or inside the last release of the instance,
// with the status CallbackCancelled. run() holds a reference to the instance until it returns. Use
// an instance's tasks from one thread at a time.
//
// SPDX-License-Identifier: MIT OR Apache-2.0

#ifndef SKUA_SKUA_HPP_
#define SKUA_SKUA_HPP_

#include <skua/skua.h>
#include <webgpu/webgpu_cpp.h>

#include <chrono>
#include <condition_variable>
#include <coroutine>
#include <exception>
#include <mutex>
#include <vector>

// Programs may rely on this header for poll().
#if __has_include(<poll.h>)
#include <poll.h>
#endif

namespace skua::co {

// The outcome of an operation, and of one that makes something.
template <typename Status>
struct Outcome {
  Status status;
  std::string message;
};

template <typename Status, typename Value>
struct Product {
  Status status;
  Value value;
  std::string message;
};

// A CompilationMessage that owns its text.
struct Diagnostic {
  wgpu::CompilationMessageType type;
  std::string message;
  uint64_t lineNum;
  uint64_t linePos;
  uint64_t offset;
  uint64_t length;
};

// An operation that is under way. It may be awaited once, or dropped.
template <typename Result>
class [[nodiscard]] Operation {
 public:
  // Calls start(mode, finish), which starts a future whose callback calls finish(result).
  template <typename Start>
  explicit Operation(Start start) : state_(std::make_shared<State>()) {
    future_ = start(wgpu::CallbackMode::AllowProcessEvents, [state = state_](Result result) {
      state->result.emplace(std::move(result));
      if (state->waiter) std::exchange(state->waiter, nullptr).resume();
    });
  }
  Operation(Operation&&) noexcept = default;
  Operation& operator=(Operation&&) = delete;
  ~Operation() {
    if (state_) state_->waiter = nullptr;
  }

  // A WaitAny for this also completes the operation.
  wgpu::Future future() const { return future_; }

  bool await_ready() const noexcept { return state_->result.has_value(); }
  void await_suspend(std::coroutine_handle<> waiter) const noexcept { state_->waiter = waiter; }
  Result await_resume() { return std::move(*state_->result); }

 private:
  struct State {
    std::optional<Result> result;
    std::coroutine_handle<> waiter;
  };

  std::shared_ptr<State> state_;
  wgpu::Future future_;
};

namespace detail {

inline std::string text(wgpu::StringView message) { return std::string(std::string_view(message)); }

// Each of these takes start(mode, callback), which calls the asynchronous function.
template <typename Status, typename Start>
Operation<Outcome<Status>> startOutcome(Start start) {
  return Operation<Outcome<Status>>([&](wgpu::CallbackMode mode, auto finish) {
    return start(mode, [finish](Status status, wgpu::StringView message) {
      finish({status, text(message)});
    });
  });
}

template <typename Status, typename Value, typename Start>
Operation<Product<Status, Value>> startProduct(Start start) {
  return Operation<Product<Status, Value>>([&](wgpu::CallbackMode mode, auto finish) {
    return start(mode, [finish](Status status, Value value, wgpu::StringView message) {
      finish({status, std::move(value), text(message)});
    });
  });
}

template <typename T>
struct Returned {
  void return_value(T result) { value.emplace(std::move(result)); }
  T take() { return std::move(*value); }
  std::optional<T> value;
};

template <>
struct Returned<void> {
  void return_void() {}
  void take() {}
};

// Delivers an instance's events as they come.
class EventLoop {
 public:
  explicit EventLoop(wgpu::Instance instance)
      : instance_(std::move(instance)),
        id_(wgpuInstanceSkuaAddWakeCallback(instance_.Get(), wake, this, nullptr)) {}
  EventLoop(const EventLoop&) = delete;
  EventLoop& operator=(const EventLoop&) = delete;
  ~EventLoop() {
    if (id_ != 0) wgpuInstanceSkuaRemoveWakeCallback(instance_.Get(), id_);
  }

  void turn() {
    wait();
    instance_.ProcessEvents();
  }

 private:
  void wait() {
    // If there was no memory for the callback, all that is left is to look often. Otherwise a
    // spontaneous callback may keep the thread that would wake this one, until the task goes on.
    const std::chrono::milliseconds longest(id_ == 0 ? 1 : 50);
    std::unique_lock lock(mutex_);
    condition_.wait_for(lock, longest, [&] { return std::exchange(isWoken_, false); });
  }

  static void wake(void* loop, void*) {
    EventLoop& self = *static_cast<EventLoop*>(loop);
    std::unique_lock lock(self.mutex_);
    self.isWoken_ = true;
    lock.unlock();
    self.condition_.notify_one();
  }

  std::mutex mutex_;
  std::condition_variable condition_;
  bool isWoken_ = false;
  const wgpu::Instance instance_;  // A reference of its own: a task may release the program's.
  const uint64_t id_;              // Last, because the callback may run as soon as it is added.
};

}  // namespace detail

inline auto requestAdapter(const wgpu::Instance& instance,
                           const wgpu::RequestAdapterOptions* options = nullptr) {
  return detail::startProduct<wgpu::RequestAdapterStatus, wgpu::Adapter>(
      [&](auto mode, auto callback) { return instance.RequestAdapter(options, mode, callback); });
}

inline auto requestDevice(const wgpu::Adapter& adapter,
                          const wgpu::DeviceDescriptor* descriptor = nullptr) {
  return detail::startProduct<wgpu::RequestDeviceStatus, wgpu::Device>(
      [&](auto mode, auto callback) { return adapter.RequestDevice(descriptor, mode, callback); });
}

inline auto createComputePipeline(const wgpu::Device& device,
                                  const wgpu::ComputePipelineDescriptor* descriptor) {
  return detail::startProduct<wgpu::CreatePipelineAsyncStatus, wgpu::ComputePipeline>(
      [&](auto mode, auto callback) {
        return device.CreateComputePipelineAsync(descriptor, mode, callback);
      });
}

inline auto createRenderPipeline(const wgpu::Device& device,
                                 const wgpu::RenderPipelineDescriptor* descriptor) {
  return detail::startProduct<wgpu::CreatePipelineAsyncStatus, wgpu::RenderPipeline>(
      [&](auto mode, auto callback) {
        return device.CreateRenderPipelineAsync(descriptor, mode, callback);
      });
}

inline auto popErrorScope(const wgpu::Device& device) {
  return detail::startProduct<wgpu::PopErrorScopeStatus, wgpu::ErrorType>(
      [&](auto mode, auto callback) { return device.PopErrorScope(mode, callback); });
}

inline auto mapAsync(const wgpu::Buffer& buffer, wgpu::MapMode mapMode, size_t offset = 0,
                     size_t size = wgpu::kWholeMapSize) {
  return detail::startOutcome<wgpu::MapAsyncStatus>([&](auto mode, auto callback) {
    return buffer.MapAsync(mapMode, offset, size, mode, callback);
  });
}

inline auto onSubmittedWorkDone(const wgpu::Queue& queue) {
  return detail::startOutcome<wgpu::QueueWorkDoneStatus>(
      [&](auto mode, auto callback) { return queue.OnSubmittedWorkDone(mode, callback); });
}

// The list is empty if the request is cancelled.
inline auto getCompilationInfo(const wgpu::ShaderModule& module) {
  return Operation<std::vector<Diagnostic>>([&](wgpu::CallbackMode mode, auto finish) {
    return module.GetCompilationInfo(
        mode, [finish](wgpu::CompilationInfoRequestStatus, const wgpu::CompilationInfo* info) {
          std::vector<Diagnostic> diagnostics;
          for (size_t i = 0; info && i < info->messageCount; ++i) {
            const wgpu::CompilationMessage& each = info->messages[i];
            diagnostics.push_back({each.type, detail::text(each.message), each.lineNum,
                                   each.linePos, each.offset, each.length});
          }
          finish(std::move(diagnostics));
        });
  });
}

// A coroutine, which starts when it is called. Another may await it once, and gets its value or its
// exception. Destroying the Task ends it where it is suspended.
template <typename T = void>
class [[nodiscard]] Task {
 public:
  struct promise_type : detail::Returned<T> {
    struct Ending : std::suspend_always {
      std::coroutine_handle<> await_suspend(std::coroutine_handle<>) const noexcept { return next; }
      std::coroutine_handle<> next;
    };

    Task get_return_object() { return Task(Handle::from_promise(*this)); }
    std::suspend_never initial_suspend() const noexcept { return {}; }
    Ending final_suspend() const noexcept { return {{}, waiter}; }
    void unhandled_exception() { exception = std::current_exception(); }

    std::coroutine_handle<> waiter = std::noop_coroutine();
    std::exception_ptr exception;
  };

  Task(Task&& other) noexcept : handle_(std::exchange(other.handle_, nullptr)) {}
  Task& operator=(Task other) noexcept {
    std::swap(handle_, other.handle_);
    return *this;
  }
  ~Task() {
    if (handle_) handle_.destroy();
  }

  bool done() const { return handle_.done(); }

  // Once it is done.
  T get() {
    if (handle_.promise().exception) std::rethrow_exception(handle_.promise().exception);
    return handle_.promise().take();
  }

  auto operator co_await() {
    struct Awaiter {
      // A task may outlive the one that was waiting for it.
      ~Awaiter() { task.handle_.promise().waiter = std::noop_coroutine(); }
      bool await_ready() const { return task.done(); }
      void await_suspend(std::coroutine_handle<> waiter) { task.handle_.promise().waiter = waiter; }
      T await_resume() { return task.get(); }
      Task& task;
    };
    return Awaiter{*this};
  }

 private:
  using Handle = std::coroutine_handle<promise_type>;
  explicit Task(Handle handle) : handle_(handle) {}

  Handle handle_;
};

// Delivers the instance's events until the task is done, sleeping in between, and returns its
// value.
template <typename T>
T run(const wgpu::Instance& instance, Task<T> task) {
  detail::EventLoop loop(instance);
  while (!task.done()) loop.turn();
  return task.get();
}

}  // namespace skua::co

#endif  // SKUA_SKUA_HPP_
