// Reads the words that shaders have reported, and tells the log and the program's callback. It
// remembers the places that have had a fault, so that each is told once.

#pragma once

#include <set>
#include <tuple>

#include "commands/probe_memory.h"

namespace skua {

class ReportReader {
 public:
  explicit ReportReader(const Device& device) : device_(device) {}

  // `words` are a copy of the memory's reports.
  void read(const ProbeMemory& memory, std::span<const uint32_t> words);

 private:
  class Reading;

  // The source's hash, whether it is a race, the span of a race's variable or else the kind of
  // probe, and the spans of the probe and of its partner.
  using PlaceKey = std::tuple<size_t, bool, uint64_t, uint64_t, uint64_t>;

  const Device& device_;
  std::set<PlaceKey> told_;
};

}  // namespace skua
