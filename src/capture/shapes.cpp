#include "capture/shapes.h"

namespace skua::capture {
namespace {

char letterOf(Kind kind) {
  switch (kind) {
    case Kind::Unsigned: return 'u';
    case Kind::Signed: return 'i';
    case Kind::Float: return 'f';
    case Kind::Double: return 'd';
    case Kind::String:
    case Kind::CString: return 's';
    case Kind::Handle: return 'h';
    case Kind::Struct: return 't';
    case Kind::Chain: return 'c';
    case Kind::Bytes: return 'b';
    case Kind::Address: return 'p';
  }
  return '?';
}

// 0 if it has none.
NameAt typeNameOf(const Field& field) {
  if (field.kind == Kind::Handle) return kObjectNames[field.type];
  if (field.kind == Kind::Struct) return kShapes[field.type].name;
  return field.kind == Kind::Unsigned ? field.type : 0;
}

}  // namespace

std::string Shape::definition() const {
  std::string text = kNames + prefix;
  text += kNames + name;
  for (const Field& field : fields()) {
    text.append(field.isOutput ? " >" : " ").append(kNames + field.name).append(":");
    text += letterOf(field.kind);
    if (field.form != Form::Value && field.kind != Kind::Bytes) {
      text += field.form == Form::Pointer ? "*" : "[]";
    }
    if (const NameAt type = typeNameOf(field)) text.append(":").append(kNames + type);
  }
  return text;
}

}  // namespace skua::capture
