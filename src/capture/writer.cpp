#include "capture/writer.h"

#include <algorithm>
#include <cstring>

#include "base/api.h"
#include "base/thread.h"
#include "capture/words.h"

namespace skua::capture {
namespace {

constexpr size_t kLargestCopy = 1024;
// A longer string is a mistake of the program's, such as a length of -2, and may not be there.
constexpr size_t kLongestString = size_t{1} << 30;

SKUA_NOINLINE void appendNumber(std::string& bytes, uint64_t number) {
  for (; number >= 0x80; number >>= 7) bytes += static_cast<char>(number | 0x80);
  bytes += static_cast<char>(number);
}

uint64_t loadUnsigned(const void* at, size_t size) {
  uint64_t value = 0;
  std::memcpy(&value, at, size);
  return value;
}

const void* offsetBy(const void* base, size_t offset) {
  return static_cast<const char*>(base) + offset;
}

}  // namespace

uint64_t Writer::writeCall(ShapeId shape, const void* words) {
  if (const uint64_t thread = currentThreadId(); std::exchange(thread_, thread) != thread) {
    begin(RecordType::Thread);
    putNumber(threadNumbers_.try_emplace(thread, threadNumbers_.size() + 1).first->second);
    end();
  }
  begin(RecordType::Call);
  putShape(shape);
  for (const Field& field : kShapes[shape].fields()) {
    if (!field.isOutput) putField(field, words);
  }
  end();
  if (kShapes[shape].has(trait::kAddRef | trait::kRelease)) {
    countReference(kShapes[shape], load<const void*>(words));
  }
  return ++callCount_;
}

void Writer::writeReturn(ShapeId shape, uint64_t call, const void* words, bool hasFailed) {
  begin(RecordType::Return);
  makesObjects_ = true;
  putShape(shape);
  putNumber(call);
  const std::vector<Word> nothing(hasFailed ? kShapes[shape].size / sizeof(Word) : 0);
  for (const Field& field : kShapes[shape].fields()) {
    if (field.isOutput) {
      putField(field, hasFailed && field.form != Form::Value ? nothing.data() : words);
    }
  }
  end();
}

void Writer::writeEvent(ShapeId shape, uint64_t call, const void* words) {
  begin(RecordType::Event);
  makesObjects_ = shape != id::kWritten && shape != id::kReadBack;
  putShape(shape);
  putNumber(call);
  putFields(shape, words);
  end();
}

void Writer::writeEnd() {
  begin(RecordType::End);
  end();
}

void Writer::flush() {
  if (status_ == 0) status_ = output_.flush();
}

// ---- Records ----

void Writer::begin(RecordType type) {
  record_.assign(1, static_cast<char>(type));
  inserts_.clear();
  makesObjects_ = false;
}

void Writer::end() {
  const std::string_view record = record_;
  size_t size = record.size(), position = 0;
  parts_.resize(1);
  for (const Insert& insert : inserts_) {
    parts_.push_back(record.substr(position, insert.position - position));
    parts_.push_back(insert.bytes);
    position = insert.position;
    size += insert.bytes.size();
  }
  parts_.push_back(record.substr(position));
  std::string length;
  appendNumber(length, size);
  parts_[0] = length;
  if (status_ == 0) status_ = output_.append(parts_);
  ++recordCount_;
}

// The definitions go before the record that is being made.
void Writer::define(ShapeId shape) {
  if (isDefined_[shape]) return;
  isDefined_[shape] = true;
  for (const Field& field : kShapes[shape].fields()) {
    if (field.kind == Kind::Struct) define(field.type);
  }
  std::string length, start(1, static_cast<char>(RecordType::Definition));
  appendNumber(start, shape);
  const std::string text = kShapes[shape].definition();
  appendNumber(length, start.size() + text.size());
  const std::string_view parts[] = {length, start, text};
  if (status_ == 0) status_ = output_.append(parts);
}

// ---- Values ----

void Writer::putNumber(uint64_t number) { appendNumber(record_, number); }

void Writer::putBytes(const void* data, size_t size) {
  const std::string_view bytes(static_cast<const char*>(data), size);
  if (size <= kLargestCopy) {
    record_ += bytes;
  } else {
    inserts_.push_back({record_.size(), bytes});
  }
}

void Writer::putString(WGPUStringView view) {
  if (const std::string_view text = fromApi(view); view.data && text.size() <= kLongestString) {
    putNumber(kEmptyString + text.size());
    putBytes(text.data(), text.size());
  } else {
    putNumber(view.length == WGPU_STRLEN ? kNullString : kNullEmptyString);
  }
}

void Writer::putShape(ShapeId shape, uint64_t bias) {
  define(shape);
  putNumber(bias + shape);
}

void Writer::putFields(ShapeId shape, const void* base) {
  for (const Field& field : kShapes[shape].fields()) putField(field, base);
}

void Writer::putField(const Field& field, const void* base) {
  const void* items = offsetBy(base, field.offset);
  uint64_t count = 1;
  switch (field.form) {
    case Form::Value: return putItem(field, items);
    case Form::Pointer: items = load<const void*>(items); break;
    case Form::Array:
      putNumber(count = loadUnsigned(offsetBy(base, field.count), field.countSize));
      items = count <= kMostItems || field.kind == Kind::Bytes ? load<const void*>(items) : nullptr;
      break;
    case Form::Fixed: putNumber(count = field.count); break;
  }
  putNumber(items != nullptr);
  if (items && field.kind == Kind::Bytes) {
    return putBytes(items, count);
  }
  for (size_t i = 0; items && i < count; ++i) putItem(field, offsetBy(items, i * field.itemSize()));
}

void Writer::putItem(const Field& field, const void* item) {
  switch (field.kind) {
    case Kind::Unsigned: return putNumber(loadUnsigned(item, field.size));
    case Kind::Signed: {
      const int64_t value = load<int32_t>(item);
      return putNumber(value < 0 ? -2 * value - 1 : 2 * value);
    }
    case Kind::Float:
    case Kind::Double:
    case Kind::Bytes: return putBytes(item, field.size);
    case Kind::String: return putString(load<WGPUStringView>(item));
    case Kind::CString: return putString({load<const char*>(item), WGPU_STRLEN});
    case Kind::Handle: return putHandle(field.type, load<const void*>(item));
    case Kind::Struct: return putFields(field.type, item);
    case Kind::Chain: return putChain(field.type, load<const WGPUChainedStruct*>(item));
    case Kind::Address: return putNumber(load<const void*>(item) != nullptr);
  }
}

// Like the library, this reads no further than the first link that does not belong or is a second
// of its type. So it ends even if the chain is a circle.
void Writer::putChain(ShapeId base, const WGPUChainedStruct* link) {
  for (std::bitset<kShapeCount> seen; link; link = link->next) {
    const std::span<const Link> all = links();
    const auto known = std::find_if(all.begin(), all.end(), [&](const Link& each) {
      return each.sType == link->sType && each.base == base;
    });
    if (known == all.end() || seen[known->shape]) {
      putNumber(kBadLink);
      putNumber(load<uint32_t>(&link->sType));
      break;
    }
    seen[known->shape] = true;
    putShape(known->shape, kFirstLink);
    putFields(known->shape, link);
  }
  putNumber(kEndOfChain);
}

// ---- Objects ----

void Writer::putHandle(uint16_t type, const void* handle) {
  if (!handle) {
    return putNumber(kNullHandle);
  }
  if (makesObjects_) {
    Object& object = objects_[handle];
    object.type = type;
    object.references.push_back(object.latest = nextObject_++);
    return putNumber(object.latest);
  }
  const auto found = objects_.find(handle);
  const bool isKnown = found != objects_.end() && found->second.type == type;
  putNumber(isKnown ? found->second.latest : kStranger);
}

void Writer::countReference(const Shape& call, const void* handle) {
  const auto found = objects_.find(handle);
  if (found == objects_.end() || found->second.type != call.fields()[0].type) return;
  Object& object = found->second;
  if (call.has(trait::kAddRef)) {
    return object.references.push_back(object.latest);
  }
  if (!object.references.empty()) object.references.pop_back();
  if (!object.references.empty()) {
    object.latest = object.references.back();
  } else if (object.type != object::kInstance && object.type != object::kAdapter) {
    // Those two keep their numbers, since a drop-in library finds them again through a device.
    objects_.erase(found);
  }
}

}  // namespace skua::capture
