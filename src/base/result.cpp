#include "base/result.h"

#include <new>

namespace skua {

struct Error::Data {
  ErrorKind kind;
  std::string message;

  bool shared = false;

  // One for each kind, shared by every out-of-host-memory error and never changed.
  static Data outOfHostMemory[4];
};

Error::Data Error::Data::outOfHostMemory[4] = {{ErrorKind::Validation, {}, true},
                                               {ErrorKind::OutOfMemory, {}, true},
                                               {ErrorKind::Internal, {}, true},
                                               {ErrorKind::DeviceLost, {}, true}};

Error::Error(ErrorKind kind, std::string message) : data_(new Data{kind, std::move(message)}) {}

Error Error::outOfHostMemory() noexcept {
  Error error;
  error.data_ = &Data::outOfHostMemory[static_cast<size_t>(ErrorKind::OutOfMemory)];
  return error;
}

void Error::discard(Data* data) noexcept {
  if (!data->shared) {
    delete data;
  }
}

ErrorKind Error::kind() const { return data_->kind; }

std::string_view Error::message() const {
  return data_->shared ? std::string_view("out of host memory") : data_->message;
}

Error Error::copy() const noexcept {
  try {
    return {kind(), std::string(message())};
  } catch (const std::bad_alloc&) {
    return outOfHostMemory();
  }
}

Error Error::as(ErrorKind kind) && noexcept {
  if (data_->shared) {
    data_ = &Data::outOfHostMemory[static_cast<size_t>(kind)];
  } else {
    data_->kind = kind;
  }
  return std::move(*this);
}

Error Error::within(std::string_view context) && noexcept {
  try {
    std::string longer;
    longer.reserve(context.size() + 2 + message().size());
    longer.append(context).append(": ").append(message());
    if (data_->shared) {
      return {kind(), std::move(longer)};
    }
    data_->message = std::move(longer);
  } catch (const std::bad_alloc&) {  // The message stays as it is.
  }
  return std::move(*this);
}

Error Error::noted(std::string_view notes) const {
  return {kind(), skua::format("{}{}{}", message(), notes.empty() ? "" : "\n  ", indented(notes))};
}

}  // namespace skua
