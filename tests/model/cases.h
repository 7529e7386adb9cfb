// The things that the programs are meant to do, and how often each has happened. A change that
// makes one of them impossible would otherwise weaken the test in silence.

#pragma once

#include <cstdint>
#include <map>
#include <string>

namespace skua::test::model {

// Declare one at namespace scope, so that it is known even if it never happens.
class Case {
 public:
  // NOLINTNEXTLINE(google-explicit-constructor)
  Case(const char* name) : entry_(&*counts().try_emplace(name).first) {}

  const std::string& name() const { return entry_->first; }
  void count() const { ++entry_->second; }

  static std::map<std::string, uint64_t>& counts() {
    static std::map<std::string, uint64_t> all;
    return all;
  }

 private:
  std::pair<const std::string, uint64_t>* entry_;
};

}  // namespace skua::test::model
