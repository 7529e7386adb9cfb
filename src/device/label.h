// An object's label. It may be set and read from any thread, and costs nothing when it is empty.
//
// A copy shares the text that the label has at that moment. That is how an object remembers the
// name of its origin without keeping the origin alive.

#pragma once

#include <atomic>
#include <string>
#include <string_view>

namespace skua {

class Label {
 public:
  Label() = default;
  explicit Label(std::string_view text) : text_(text.empty() ? nullptr : makeText(text)) {}
  Label(const Label& other) noexcept : text_(other.isEmpty() ? nullptr : other.shareText()) {}
  Label(Label&& other) noexcept { swap(other); }
  ~Label() {
    if (!isEmpty()) {
      releaseText();
    }
  }

  // Unlike set(), this is only for a label that no other thread can see yet.
  Label& operator=(Label other) noexcept {
    swap(other);
    return *this;
  }

  bool isEmpty() const { return text() == nullptr; }
  std::string get() const;
  void set(std::string_view text);

 private:
  struct Text;

  static Text* makeText(std::string_view text);
  Text* shareText() const noexcept;
  void releaseText() noexcept;

  Text* text() const { return text_.load(std::memory_order_relaxed); }
  void swap(Label& other) noexcept {
    Text* const mine = text();
    text_.store(other.text(), std::memory_order_relaxed);
    other.text_.store(mine, std::memory_order_relaxed);
  }

  std::atomic<Text*> text_{nullptr};  // It is atomic so that isEmpty() needs no lock.
};

}  // namespace skua
