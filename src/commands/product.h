// What an encoder's finish() makes: a command buffer or a bundle. It keeps the label that its
// encoder had, and not the encoder itself, for messages to name it by.

#pragma once

#include "device/object.h"

namespace skua {

// `Base` is an Object.
template <typename Base>
class Product : public Base {
 public:
  std::string name() const override {
    return encoderLabel_.isEmpty()
               ? Object::name()
               : format("{} of {}", Object::name(), nameOf(encoderType_, encoderLabel_.get()));
  }

 protected:
  Product(const Object& encoder, ObjectType type, WGPUStringView label)
      : Base(encoder.device(), type, label),
        encoderType_(encoder.type()),
        encoderLabel_(encoder.copyLabel()) {}

 private:
  const ObjectType encoderType_;
  const Label encoderLabel_;
};

}  // namespace skua
