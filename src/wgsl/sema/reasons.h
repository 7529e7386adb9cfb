// Why a type or an expression breaks a rule, for diagnostics.
// Each reason is one or more further lines of a message, so it starts with a line break.

#pragma once

#include <string>

#include "wgsl/tree.h"

namespace skua::wgsl {

// What kind of thing a name is, such as "a parameter".
const char* describe(const Variable& variable);

// Names the member or element that gives `type` the property; empty if `type` has it by itself.
std::string whichPart(const Type& type, bool Type::*property);

// Why the type is not constructible, or has no size that is fixed when the module is created.
std::string whyNotConstructible(const Type& type);
std::string whyNotFixedSize(const Type& type);

// Names what keeps the value of `expr` from being known in the phase `latest`; empty if it is
// known.
std::string whyNotKnown(const Expr& expr, Phase latest = Phase::Const);
// The same for an expression that must be an integer of 32 bits too, and is not both.
std::string whyNotKnownInteger(const Expr& expr, Phase latest);
// What to do about an i64 or a u64 where 32 bits are needed; empty for any other type.
const char* howToNarrow(const Type& type);

// How `found` could become a value of the type `needed`; empty if that is not plain.
std::string howToConvert(const Expr& found, const Type& needed);

}  // namespace skua::wgsl
