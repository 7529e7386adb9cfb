// An object's label. It may be set and read from any thread, and costs nothing when it is empty.

#pragma once

#include <memory>
#include <string>
#include <string_view>

namespace skua {

class Label {
 public:
  explicit Label(std::string_view text = {})
      : text_(text.empty() ? nullptr : std::make_unique<std::string>(text)) {}

  std::string get() const;
  void set(std::string_view text);

 private:
  std::unique_ptr<std::string> text_;
};

}  // namespace skua
