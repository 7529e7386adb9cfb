#include "base/result.h"

#include <new>

namespace skua {

struct Error::Data {
  ErrorKind kind;
  std::string message;

  // Shared by every out-of-host-memory error, and never changed.
  static Data outOfHostMemory;
};

Error::Data Error::Data::outOfHostMemory{ErrorKind::OutOfMemory, {}};

Error::Error(ErrorKind kind, std::string message) : data_(new Data{kind, std::move(message)}) {}

Error Error::outOfHostMemory() noexcept {
  Error error;
  error.data_ = &Data::outOfHostMemory;
  return error;
}

void Error::discard(Data* data) noexcept {
  if (data != &Data::outOfHostMemory) {
    delete data;
  }
}

ErrorKind Error::kind() const { return data_->kind; }

std::string_view Error::message() const {
  return data_ == &Data::outOfHostMemory ? std::string_view("out of host memory") : data_->message;
}

Error Error::within(std::string_view context) && noexcept {
  try {
    return {kind(), skua::format("{}: {}", context, message())};
  } catch (const std::bad_alloc&) {
    return std::move(*this);
  }
}

}  // namespace skua
