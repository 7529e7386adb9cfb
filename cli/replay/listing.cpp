#include "replay/listing.h"

#include <bit>
#include <utility>

#include "base/format.h"
#include "trace/escape.h"

namespace skua::replay {
namespace {

constexpr size_t kMostListedItems = 32;
constexpr size_t kLongestListedString = 80;
constexpr size_t kMostListedBytes = 16;

std::string bytesText(const Value& value) {
  std::string text = format("<{} bytes", value.number);
  for (size_t i = 0; i < std::min(value.bytes.size(), kMostListedBytes); ++i) {
    text += format("{}{:02x}", i == 0 ? ": " : i % 4 ? "" : " ", uint8_t(value.bytes[i]));
  }
  return text + (value.bytes.size() > kMostListedBytes ? "...>" : ">");
}

// The largest values stand for "undefined" or "all the rest" throughout the API.
std::string unsignedText(const FieldDefinition& field, uint64_t number) {
  if (!field.type.empty()) return numberText(field.type, number);
  return number == UINT64_MAX   ? "UINT64_MAX"
         : number == UINT32_MAX ? "UINT32_MAX"
                                : std::to_string(number);
}

// What says no more than its absence from the line would.
bool isBlank(const FieldDefinition& field, const Value& value) {
  if (field.letter == Letter::Chain) return value.items.empty();
  return field.name == "label" && field.form == Form::Value && value.bytes.empty();
}

}  // namespace

std::string quoted(std::string_view text, size_t maxSize) {
  const std::string_view shown = trace::shortened(text, maxSize);
  const std::string quotation = format("\"{}\"", trace::escaped(shown));
  return shown.size() == text.size() ? quotation
                                     : format("{}... ({} bytes)", quotation, text.size());
}

std::string Listing::textOf(const Record& record) {
  const Definition& definition = *record.definition;
  const uint64_t openCall = std::exchange(openCall_, 0);
  const std::string fields =
      fieldsText(definition, record.values, record.type == RecordType::Return);
  std::string text = std::exchange(isFirst_, false) ? "" : "\n";
  if (record.type == RecordType::Call) {
    if (std::exchange(thread_, record.thread) != record.thread) {
      text += format("thread {}:\n", record.thread);
    }
    openCall_ = record.call;
    return text + format("{:>7} {}({})", record.call, definition.name, fields);
  }
  if (record.type == RecordType::Return) {
    return openCall == record.call ? " -> " + fields
                                   : text + format("{:8}call {} -> {}", "", record.call, fields);
  }
  const std::string origin = record.call ? format(" of call {}", record.call) : "";
  return text + format("{:8}{}{}: {}", "", definition.name, origin, fields);
}

std::string Listing::fieldsText(const Definition& definition, const std::vector<Value>& values,
                                bool areOutputs) const {
  std::string text;
  for (size_t i = 0; i < values.size(); ++i) {
    const FieldDefinition& field = definition.fields[i];
    if (field.isOutput != areOutputs || isBlank(field, values[i])) continue;
    // A method's own object, and a result, need no name.
    const bool isPlain = field.name == "result" || (i == 0 && field.letter == Letter::Handle &&
                                                    definition.name.starts_with("wgpu"));
    text += format("{}{}{}{}", text.empty() ? "" : ", ", isPlain ? "" : field.name,
                   isPlain ? "" : ": ", fieldText(field, values[i]));
  }
  return text;
}

std::string Listing::fieldText(const FieldDefinition& field, const Value& value) const {
  if (field.form == Form::Value) return itemText(field, value);
  if (field.form == Form::Pointer)
    return value.isPresent ? itemText(field, value.items[0]) : "null";
  if (!value.isPresent && value.number != 0) return format("<{} items, absent>", value.number);
  std::string text;
  for (size_t i = 0; i < value.items.size(); ++i) {
    text += i == 0 ? "" : ", ";
    if (i == kMostListedItems && !isFull_) {
      return format("[{}and {} more]", text, value.items.size() - i);
    }
    text += itemText(field, value.items[i]);
  }
  return format("[{}]", text);
}

std::string Listing::itemText(const FieldDefinition& field, const Value& value) const {
  switch (field.letter) {
    case Letter::Unsigned: return unsignedText(field, value.number);
    case Letter::Signed: return std::to_string(static_cast<int64_t>(value.number));
    case Letter::Float:
      return format("{}", std::bit_cast<float>(static_cast<uint32_t>(value.number)));
    case Letter::Double: return format("{}", std::bit_cast<double>(value.number));
    case Letter::String:
      return value.number == kNullString
                 ? "null"
                 : quoted(value.bytes, isFull_ ? SIZE_MAX : kLongestListedString);
    case Letter::Handle:
      return value.number == kNullHandle ? "null"
             : value.number == kStranger ? format("{}#?", field.type)
                                         : format("{}#{}", field.type, value.number);
    case Letter::Struct: return format("{{{}}}", fieldsText(*field.structure, value.items, false));
    case Letter::Bytes: return bytesText(value);
    case Letter::Address: return value.number ? "<address>" : "null";
    case Letter::Chain: break;
  }
  std::string text;
  for (const Value& link : value.items) {
    text += text.empty() ? "" : ", ";
    text += link.link
                ? format("{}{{{}}}", link.link->name, fieldsText(*link.link, link.items, false))
                : format("<bad link, sType {}>", numberText("SType", link.number));
  }
  return format("[{}]", text);
}

}  // namespace skua::replay
