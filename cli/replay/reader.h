// Reads the records of a capture, one at a time. It trusts nothing in the file: whatever the bytes
// are, it reads none outside them, and takes time and memory in proportion to their number.

#pragma once

#include <map>
#include <string_view>
#include <vector>

#include "capture/format.h"
#include "replay/definitions.h"

namespace skua::replay {

// What a record has for one field, or for one item of an array.
struct Value {
  // A number, the bits of a float, a handle's number, a count, or what comes before a string.
  uint64_t number = 0;
  bool isPresent = false;            // Of a pointer, an array or bytes: it is not null.
  std::string_view bytes;            // They lie in the file.
  const Definition* link = nullptr;  // Of a link. A bad one has none, and its sType as `number`.
  std::vector<Value> items;          // The fields of a struct, items of an array, or links.
};

struct Record {
  RecordType type = RecordType::End;  // Call, Return or Event.
  const Definition* definition = nullptr;
  uint64_t call = 0;  // A call's own number, or that of the call which the record comes of.
  uint64_t thread = 0;
  std::vector<Value> values;  // One for each field of the definition, even if it has no value here.

  ShapeId shape() const { return definition->shape; }
  // The value of a field of this release's shape, by its place there.
  const Value& operator[](size_t field) const;
};

const Value& valueOf(const Definition& definition, const std::vector<Value>& values, size_t field);

class Reader {
 public:
  // Throws a Failure that says what the file is, if it is no capture that this release reads.
  // `checks` is whether to test the checksums of the records, which takes a pass over all bytes.
  Reader(std::string_view file, bool checks);

  // False at the end of the file. Throws Damage.
  bool next(Record& record);

  // These are about the part that has been read.
  uint64_t callCount() const { return callCount_; }
  bool defines(ShapeId shape) const { return byName_.contains(nameOf(shape)); }
  // Whether it ends where its program exited.
  bool isWhole() const { return isWhole_ && !isCut_; }

 private:
  bool nextChunk();
  bool readRecord(Record& record);
  void readDefinition();
  const Definition& definitionAt(uint64_t number) const;
  void readFields(Record& record);
  Value readField(const FieldDefinition& field, int depth);
  Value readItem(const FieldDefinition& field, int depth);
  Value readStruct(const Definition& definition, int depth);
  Value readChain(int depth);
  uint64_t readNumber();
  std::string_view readBytes(uint64_t size);
  void spend(uint64_t values);

  const std::string_view file_;
  const bool checks_;
  // A machine that stops may leave zeros in place of what it had yet to write. This is where a long
  // run of them starts at the end of the file, or else that end.
  size_t zerosFrom_ = 0;
  size_t nextChunk_ = kFileHeaderSize;
  std::string_view chunk_;   // What is left of it.
  std::string_view record_;  // The same.
  uint64_t budget_ = 0;      // How many more values the record may have.
  bool isCut_ = false;
  bool isWhole_ = false;

  std::map<uint64_t, Definition> definitions_;
  std::map<std::string_view, const Definition*> byName_;
  uint64_t callCount_ = 0;
  uint64_t thread_ = 0;
};

}  // namespace skua::replay
