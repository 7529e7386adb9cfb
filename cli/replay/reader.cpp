#include "replay/reader.h"

#include <algorithm>
#include <optional>
#include <utility>

#include "base/format.h"
#include "capture/words.h"

namespace skua::replay {
namespace {

constexpr int kDeepestValue = 32;
constexpr size_t kSectorSize = 512;

// Nothing if the bytes end first.
std::optional<uint64_t> takeNumber(std::string_view& bytes) {
  uint64_t number = 0;
  for (size_t i = 0; i < bytes.size(); ++i) {
    const auto byte = static_cast<uint8_t>(bytes[i]);
    if (i == 9 && byte > 1) throw Damage("a number has more than 64 bits");
    number |= uint64_t{byte & 0x7Fu} << (7 * i);
    if (byte < 0x80) {
      bytes.remove_prefix(i + 1);
      return number;
    }
  }
  return std::nullopt;
}

// What a file is that does not start as a capture does.
std::string_view whatElse(std::string_view file) {
  constexpr std::string_view kUtf16Name("S\0K\0U\0A\0C\0A\0P", 13);
  const std::string_view start = file.substr(0, 256);
  const auto has = [&](std::string_view part) { return start.find(part) != start.npos; };
  if (start.substr(0, 16).find("SKUACAP") != start.npos || has(kUtf16Name)) {
    return "it is a capture that has been changed as if it were text, in its line ends or its "
           "encoding; copy the original again, in binary mode";
  }
  if (has("skua_trace")) {
    return "it is a trace, which `skua trace` reads; SKUA_CAPTURE makes a capture";
  }
  for (const std::string_view magic : {"\x1f\x8b", "PK\x03\x04",
                                       "\xfd"
                                       "7zXZ",
                                       "\x28\xb5\x2f\xfd"}) {
    if (file.starts_with(magic)) return "it is compressed; unpack it first";
  }
  if (file.starts_with("version https://git-lfs")) {
    return "it is a Git LFS pointer; fetch the file that it stands for";
  }
  return "it is not a capture";
}

}  // namespace

const Value& valueOf(const Definition& definition, const std::vector<Value>& values, size_t field) {
  static const Value kNone;
  const int place = definition.places[field];
  return place < 0 ? kNone : values[place];
}

const Value& Record::operator[](size_t field) const { return valueOf(*definition, values, field); }

Reader::Reader(std::string_view file, bool checks) : file_(file), checks_(checks) {
  if (file.empty()) throw Failure("it is empty");
  const size_t zerosFrom = file.find_last_not_of('\0') + 1;
  zerosFrom_ = file.size() - zerosFrom >= kSectorSize ? zerosFrom : file.size();
  if (!kSignature.starts_with(file.substr(0, kSignature.size()))) {
    throw Failure(std::string(whatElse(file)));
  }
  if (file.size() < kFileHeaderSize) throw Failure("it is cut short inside its header");
  const auto version = load<uint32_t>(file.data(), kSignature.size());
  if (version == 0) throw Damage("it is damaged: its version is 0");
  if (version > kFormatVersion) {
    throw Failure(
        format("it has version {} of the format, and this skua reads up to version {}; "
               "a newer Skua is needed",
               version, kFormatVersion));
  }
}

bool Reader::next(Record& record) {
  size_t offset = 0;
  try {
    while (offset = nextChunk_, !chunk_.empty() || nextChunk()) {
      offset = chunk_.data() - file_.data();
      const std::optional<uint64_t> size = takeNumber(chunk_);
      if (!size || *size > chunk_.size()) {
        if (isCut_) break;
        throw Damage("a record runs past the end of its chunk");
      }
      record_ = chunk_.substr(0, *size);
      chunk_.remove_prefix(*size);
      if (readRecord(record)) return true;
    }
  } catch (const Damage& damage) {
    throw Damage(
        format("it is damaged at byte {}, after call {}: {}", offset, callCount_, damage.what()));
  }
  chunk_ = {};
  return false;
}

// The records of a chunk that is cut short have no checksum to test, and are read all the same.
bool Reader::nextChunk() {
  std::string_view rest = file_.substr(nextChunk_);
  if (rest.empty()) return false;
  if (rest.size() < sizeof(ChunkHeader) || nextChunk_ + sizeof(ChunkHeader) > zerosFrom_) {
    isCut_ = true;
    return false;
  }
  const auto header = load<ChunkHeader>(rest.data());
  if (!header.isSound(nextChunk_) || header.size == 0) {
    throw Damage("the header of a chunk has the wrong checksum");
  }
  chunk_ = rest.substr(sizeof header, header.size);
  isCut_ = chunk_.size() < header.size;
  const size_t offset = std::exchange(nextChunk_, nextChunk_ + sizeof header + chunk_.size());
  const bool reachesZeros = nextChunk_ > zerosFrom_;
  if ((checks_ || reachesZeros) && !isCut_ &&
      ChunkHeader::of({&chunk_, 1}, offset).checksum != header.checksum) {
    if (!reachesZeros)
      throw Damage(format("a chunk of {} bytes has the wrong checksum", header.size));
    isCut_ = true;
  }
  if (isCut_ && reachesZeros) {
    chunk_ = chunk_.substr(0, zerosFrom_ - std::min(zerosFrom_, offset + sizeof header));
  }
  return !chunk_.empty();
}

// Returns whether it is one for the caller.
bool Reader::readRecord(Record& record) {
  record.type = static_cast<RecordType>(readBytes(1)[0]);
  isWhole_ = record.type == RecordType::End;
  switch (record.type) {
    case RecordType::Definition: readDefinition(); return false;
    case RecordType::Thread: thread_ = readNumber(); return false;
    case RecordType::End: return false;
    case RecordType::Call:
    case RecordType::Return:
    case RecordType::Event: readFields(record); return true;
  }
  throw Damage("a record has no known type");
}

void Reader::readDefinition() {
  const uint64_t number = readNumber();
  Definition definition = parseDefinition(record_);
  for (FieldDefinition& field : definition.fields) {
    if (field.letter != Letter::Struct) continue;
    const auto found = byName_.find(field.type);
    if (found == byName_.end()) throw Damage(format("the struct {} is not defined", field.type));
    field.structure = found->second;
  }
  if (definitions_.contains(number) || byName_.contains(definition.name)) {
    throw Damage(format("{} is defined twice", definition.name));
  }
  const Definition& kept = definitions_[number] = std::move(definition);
  byName_[kept.name] = &kept;
}

const Definition& Reader::definitionAt(uint64_t number) const {
  const auto found = definitions_.find(number);
  if (found == definitions_.end()) throw Damage(format("the shape {} is not defined", number));
  return found->second;
}

void Reader::readFields(Record& record) {
  // A struct with no fields takes no bytes, so the size alone does not bound the values.
  budget_ = std::min(256 + 8 * uint64_t{record_.size()}, 2 * kMostItems);
  const Definition& definition = *(record.definition = &definitionAt(readNumber()));
  const uint16_t needed = record.type == RecordType::Event ? trait::kEvent : trait::kCall;
  if (definition.shape != kNoShape && !kShapes[definition.shape].has(needed)) {
    throw Damage(format("{} is in the wrong type of record", definition.name));
  }
  record.call = record.type == RecordType::Call ? callCount_ + 1 : readNumber();
  if (record.type != RecordType::Call && record.call > callCount_) {
    throw Damage("a record comes of a call that has not been made");
  }
  record.thread = thread_;
  record.values.clear();
  for (const FieldDefinition& field : definition.fields) {
    const bool isHere =
        record.type == RecordType::Event || field.isOutput == (record.type == RecordType::Return);
    record.values.push_back(isHere ? readField(field, 0) : Value());
  }
  if (!record_.empty()) throw Damage("a record is longer than its fields");
  callCount_ += record.type == RecordType::Call;
}

Value Reader::readField(const FieldDefinition& field, int depth) {
  if (field.form == Form::Value) return readItem(field, depth);
  Value value{.number = field.form == Form::Array ? readNumber() : 1};
  value.isPresent = readNumber() != 0;
  if (value.isPresent) {
    spend(value.number);
    for (uint64_t i = 0; i < value.number; ++i) value.items.push_back(readItem(field, depth));
  }
  return value;
}

Value Reader::readItem(const FieldDefinition& field, int depth) {
  Value value;
  switch (field.letter) {
    case Letter::Unsigned:
    case Letter::Handle:
    case Letter::Address: value.number = readNumber(); break;
    case Letter::Signed:
      value.number = readNumber();
      value.number = (value.number >> 1) ^ (0 - (value.number & 1));
      break;
    case Letter::Float: value.number = load<uint32_t>(readBytes(4).data()); break;
    case Letter::Double: value.number = load<uint64_t>(readBytes(8).data()); break;
    case Letter::String:
      value.number = readNumber();
      value.isPresent = value.number >= kEmptyString;
      if (value.isPresent) value.bytes = readBytes(value.number - kEmptyString);
      break;
    case Letter::Bytes:
      value.number = readNumber();
      value.isPresent = readNumber() != 0;
      if (value.isPresent) value.bytes = readBytes(value.number);
      break;
    case Letter::Struct: return readStruct(*field.structure, depth + 1);
    case Letter::Chain: return readChain(depth + 1);
  }
  return value;
}

Value Reader::readStruct(const Definition& definition, int depth) {
  if (depth > kDeepestValue) throw Damage("structs are nested too deeply");
  spend(definition.fields.size());
  Value value;
  value.items.reserve(definition.fields.size());
  for (const FieldDefinition& field : definition.fields) {
    value.items.push_back(readField(field, depth));
  }
  return value;
}

Value Reader::readChain(int depth) {
  Value chain;
  for (uint64_t mark; (mark = readNumber()) != kEndOfChain;) {
    spend(1);
    if (mark == kBadLink) {
      chain.items.push_back({.number = readNumber()});
    } else {
      const Definition& link = definitionAt(mark - kFirstLink);
      chain.items.push_back(readStruct(link, depth));
      chain.items.back().link = &link;
    }
  }
  return chain;
}

uint64_t Reader::readNumber() {
  if (const std::optional<uint64_t> number = takeNumber(record_)) return *number;
  throw Damage("a record is shorter than its fields");
}

std::string_view Reader::readBytes(uint64_t size) {
  if (size > record_.size()) throw Damage("a record is shorter than its fields");
  const std::string_view bytes = record_.substr(0, size);
  record_.remove_prefix(size);
  return bytes;
}

void Reader::spend(uint64_t values) {
  if (values > budget_) throw Damage("a record has more values than it has room for");
  budget_ -= values;
}

}  // namespace skua::replay
