// How a capture, which lies above this folder, hears of each device error.

#pragma once

#include <atomic>
#include <string_view>

namespace skua {

// It is called on the thread that raises the error, before any scope or callback gets that.
using ErrorObserver = void (*)(std::string_view message) noexcept;
inline std::atomic<ErrorObserver> errorObserver{nullptr};

}  // namespace skua
