// The specification's usage scope, by which steps choose operands that do not conflict.

#pragma once

#include <algorithm>

#include "model/resources.h"

namespace skua::test::model {

enum class Access { Read, Write };

// One use of a resource.
class Claim {
 public:
  Claim(const Slice& slice, Access access)
      : resource(slice.buffer), access_(access), bytes_(slice.range) {}
  Claim(const Part& part, Access access)
      : resource(part.texture),
        access_(access),
        planeIndex_(part.planeIndex),
        mips_(part.mips),
        layers_(part.texture->is3D ? kAll : part.layers) {}

  // A buffer is one subresource, but may be written through two bindings that do not overlap.
  bool conflictsWith(const Claim& other) const {
    const bool sharesSubresource = resource == other.resource && planeIndex_ == other.planeIndex_ &&
                                   mips_.overlaps(other.mips_) && layers_.overlaps(other.layers_);
    return sharesSubresource && (access_ != other.access_ ||
                                 (access_ == Access::Write && bytes_.overlaps(other.bytes_)));
  }

  ResourcePtr resource;

 private:
  static constexpr Range kAll{0, UINT32_MAX};

  Access access_;
  Range bytes_ = kAll;
  uint32_t planeIndex_ = 0;
  Range mips_ = kAll;
  Range layers_ = kAll;
};

struct Scope {
  bool allows(const Claim& claim) const {
    return std::none_of(claims.begin(), claims.end(),
                        [&](const Claim& each) { return each.conflictsWith(claim); });
  }
  bool allows(const Scope& other) const {
    return std::all_of(claims.begin(), claims.end(),
                       [&](const Claim& each) { return other.allows(each); });
  }
  bool isWhole() const {
    return std::none_of(claims.begin(), claims.end(),
                        [](const Claim& each) { return each.resource->isDestroyed; });
  }

  // Adds the claim if it conflicts with none, and returns whether it did.
  bool tryAdd(const Claim& claim) {
    if (!allows(claim)) return false;
    claims.push_back(claim);
    return true;
  }
  void add(const Scope& other) {
    claims.insert(claims.end(), other.claims.begin(), other.claims.end());
  }

  std::vector<Claim> claims;
};

}  // namespace skua::test::model
