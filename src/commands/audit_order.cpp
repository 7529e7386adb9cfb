#include "commands/audit_order.h"

#if SKUA_CHECKS

#include <map>

#include "commands/audit.h"
#include "commands/planted_fault.h"

namespace skua {
namespace {

using Use = OrderAudit::Use;

// Sorts uses by one of their members, and calls `function` with each run in which that is equal.
template <typename Member, typename Function>
void forEachRunOf(std::span<Use> uses, Member member, Function function) {
  const std::less<> less;
  std::sort(uses.begin(), uses.end(),
            [&](const Use& a, const Use& b) { return less(a.*member, b.*member); });
  for (size_t start = 0, end = 1; start < uses.size(); start = end++) {
    while (end < uses.size() && uses[end].*member == uses[start].*member) {
      ++end;
    }
    function(uses.subspan(start, end - start));
  }
}

bool anyWrites(std::span<const Use> uses) {
  return std::any_of(uses.begin(), uses.end(), [](const Use& use) { return use.writes; });
}

const Buffer* bufferOf(const Use& use) {
  const bool isBuffer = use.resource->type() == WGPUSkuaObjectType_Buffer;
  return isBuffer ? static_cast<const Buffer*>(use.resource) : nullptr;
}

// A sum over a window's scopes, in any order, of a hash of each and of what is bound for it.
size_t sumOfScopes(CommandList::Reader reader) {
  using namespace command;
  size_t sum = 0;
  const ComputePipeline* pipeline = nullptr;
  std::array<const BindSet*, kMaxBindGroups> sets{};
  const PushImmediates* immediates = nullptr;
  const auto hashOfScope = [&](ScopeEntry entry, bool isDispatch) {
    size_t hash = 0;
    const auto mix = [&](auto items) {
      const std::string_view bytes(reinterpret_cast<const char*>(items.data()), items.size_bytes());
      hash = hash * 31 + std::hash<std::string_view>()(bytes);
    };
    mix(std::span(&entry, 1));
    if (isDispatch) {
      SKUA_CHECK(pipeline && (immediates || pipeline->immediateSlots() == 0));
      mix(std::span(&pipeline, 1));
      for (const uint32_t index : SetBits(pipeline->layout().groupMask())) {
        SKUA_CHECK(sets[index]);
        mix(std::span(&sets[index]->set, 1));
        mix(sets[index]->array());
      }
      if (pipeline->immediateSlots() != 0) {
        mix(immediates->array());
      }
    }
    return std::hash<std::string_view>()({reinterpret_cast<const char*>(&hash), sizeof hash});
  };
  while (!reader.atEnd()) {
    visitNext(reader, [&]<typename Command>(const Command& next) {
      if constexpr (std::is_same_v<Command, BindComputePipeline>) {
        pipeline = next.pipeline;
      } else if constexpr (std::is_same_v<Command, BindSet>) {
        sets[next.index] = &next;
      } else if constexpr (std::is_same_v<Command, PushImmediates>) {
        immediates = &next;
      } else if constexpr (std::is_same_v<Command, CheckDispatches> ||
                           std::is_same_v<Command, SmallCopies>) {
        pipeline = nullptr;
        sets = {};
        immediates = nullptr;
      } else if constexpr (Command::kProperties.role == Role::BeginsScope) {
        sum += hashOfScope(next.entry, next.op == Op::Dispatch || next.op == Op::DispatchIndirect);
      }
    });
  }
  return sum;
}

}  // namespace

void auditSorting(CommandList::Reader recorded, CommandList::Reader sorted) noexcept {
  SKUA_CHECK(sumOfScopes(recorded) == sumOfScopes(sorted));
}

void OrderAudit::enterScope(const ScopeEntry& entry) {
  SKUA_CHECK(entry.level + 1 >= estimates_.size());
  estimates_.resize(entry.level + 1);
  if (entry.number != ScopeNumber::None) {
    SKUA_CHECK(entry.number > (entry.clearCount != 0 ? latestScope_ : latestWithLateClears_));
    latestScope_ = std::max(latestScope_, entry.number);
    latestWithLateClears_ = entry.clearCount != 0 ? entry.number : latestWithLateClears_;
  }
}

void OrderAudit::finish() {
  std::pmr::vector<bool> isNeeded(estimates_.size(), false, memory_);
  forEachRunOf(uses_, &Use::resource, [&](std::span<Use> uses) {
    if (anyWrites(uses)) {
      checkHazards(uses);
      markNeededLevels(uses, isNeeded);
    }
  });
  for (Level level = 1; level < estimates_.size(); ++level) {
    const uint8_t both = estimates_[level - 1] | estimates_[level];
    const bool mayHaveHazard = isNeeded[level] || (both & (kHasRenderPass | kHasArrays)) ||
                               ((both & kHasPass) && (both & kWritesReadOnlyBuffer));
    SKUA_CHECK(mayHaveHazard);
  }
  if (const std::optional<Footprint> footprint = tracker_.footprint()) {
    checkFootprint(*footprint);
  }
}

// Goes through the scopes in the program's order. Each must be at a higher level than the earlier
// ones with which it has a hazard.
void OrderAudit::checkHazards(std::span<Use> uses) const {
  struct Piece {
    int64_t lastWrite = -1;  // These are levels.
    int64_t lastUse = -1;
  };
  std::pmr::map<uint64_t, Piece> pieces({{0, {}}}, memory_);  // Each lasts until the next begins.
  const auto forEachPiece = [&](const Use& use, auto function) {
    const auto cut = [&](uint64_t at) {
      return pieces.try_emplace(at, std::prev(pieces.upper_bound(at))->second).first;
    };
    for (auto piece = cut(use.begin), end = cut(use.end); piece != end; ++piece) {
      function(piece->second);
    }
  };
  forEachRunOf(uses, &Use::scope, [&](std::span<Use> ofScope) {
    for (const Use& use : ofScope) {
      if (ofScope.data() == uses.data()) {
        checkFirstUse(use);
      }
      forEachPiece(use, [&](const Piece& piece) {
        const bool hasHazard = (use.writes ? piece.lastUse : piece.lastWrite) >= use.heldUntil;
        SKUA_CHECK(!hasHazard || auditOverlooksHazards);
      });
    }
    for (const Use& use : ofScope) {
      forEachPiece(use, [&](Piece& piece) {
        piece.lastUse = std::max<int64_t>(piece.lastUse, use.level);
        piece.lastWrite = use.writes ? use.level : piece.lastWrite;
      });
    }
  });
}

void OrderAudit::checkFirstUse(const Use& use) const {
  const Buffer* buffer = bufferOf(use);
  if (buffer && tracker_.overwrites(*buffer)) {
    SKUA_CHECK(use.overwritesAll);
  }
}

// A history may overstate which part of a resource was used, so this looks at it as a whole.
void OrderAudit::markNeededLevels(std::span<Use> uses, std::pmr::vector<bool>& isNeeded) const {
  std::span<const Use> before;
  forEachRunOf(uses, &Use::level, [&](std::span<const Use> ofLevel) {
    const Level level = ofLevel[0].level;
    if (!before.empty() && before[0].level + 1 == level &&
        (anyWrites(before) || anyWrites(ofLevel))) {
      isNeeded[level] = true;
    }
    before = ofLevel;
  });
}

void OrderAudit::checkFootprint(const Footprint& footprint) const {
  for (const Use& use : uses_) {
    const Buffer* buffer = bufferOf(use);
    if (!buffer) {
      continue;  // The footprint of a recording with any other resource is not used.
    }
    if (buffer->isReadOnlyInPasses()) {
      SKUA_CHECK(!use.writes || footprint.writesReadOnlyBuffer);
      if (!use.writes && footprint.readsAllReadOnlyBuffers) {
        continue;
      }
    }
    const auto covers = [&](const Access& access) {
      return access.resource == use.resource && access.begin <= use.begin &&
             access.end >= use.end && access.writes >= use.writes;
    };
    SKUA_CHECK(std::any_of(footprint.accesses.begin(), footprint.accesses.end(), covers));
  }
}

}  // namespace skua

#endif
