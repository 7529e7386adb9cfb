// The standard library's steady clock, as plain nanoseconds, which is how the API gives timeouts.

#pragma once

#include <cstdint>

namespace skua {

using Nanoseconds = uint64_t;

inline constexpr Nanoseconds kMillisecond = 1'000'000;
inline constexpr Nanoseconds kSecond = 1'000'000'000;
inline constexpr Nanoseconds kForever = UINT64_MAX;

Nanoseconds now();

// The time at which a timeout ends, or kForever if that is past what the clock can show.
Nanoseconds deadlineAfter(Nanoseconds timeout);

void sleepFor(Nanoseconds duration);

}  // namespace skua
