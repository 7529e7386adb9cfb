#include "commands/checked_arguments.h"

#include <algorithm>
#include <cstring>
#include <map>

#include "base/lists.h"
#include "commands/barriers.h"

namespace skua {
namespace {

// These keep bindings below OwnKernel::kLargestBinding. A source has the rows that start in one
// kSourceSpan of a VkBuffer, and kMostRowsPerJob write at most 80 MiB.
constexpr uint64_t kSourceSpan = 64 << 20;
constexpr size_t kMostRowsPerJob = 1 << 16;

constexpr uint64_t kMostSmallGroupBytes = 256;
constexpr uint64_t kSharedGroupBytes = 4096;
constexpr size_t kRecentSetCount = 8;

uint64_t bindingStart(uint64_t offset) { return offset - offset % OwnKernel::kBindingAlignment; }

}  // namespace

void CheckedArguments::add(uint32_t index, const ArgumentCheck& check, BufferPlace buffer) {
  uint64_t to = rows_.empty() ? 0 : rows_.back().to + rows_.back().size();
  if (index >= places_.size()) {
    places_.resize(size_t{index} + 1);
  }
  places_[index] = {kNoIndex, to};
  checks_.push_back(index);

  uint64_t start = check.offset;
  for (uint32_t left = check.count; left != 0;) {
    const uint32_t count = std::min(left, ArgumentKernel::kMostValuesPerRow);
    rows_.push_back({.buffer = buffer,
                     .start = start,
                     .to = to,
                     .row = {.limit = check.limit,
                             .operand = check.operand,
                             .kind = check.kind,
                             .wordsPerValue = check.valueSize() / 4,
                             .gap = check.gap / 4,
                             .valueCount = count}});
    start += rows_.back().sizeInSource() + check.gap;
    to += rows_.back().size();
    left -= count;
  }
}

Result<> CheckedArguments::closeGroup() {
  SKUA_CHECK(!rows_.empty());
  firstJobOfGroup_ = jobs_.size();
  spansBuffers_ = false;
  mostRows_ = std::max(mostRows_, rows_.size());
  TRY_ASSIGN(const Place start, placeGroup(rows_.back().to + rows_.back().size()));
  for (const uint32_t index : checks_) {
    places_[index] = {start.memory, start.offset + places_[index].offset};
  }
  for (OpenRow& row : rows_) {
    row.to += start.offset;
  }

  const vk::BufferRange output = memory_[start.memory];
  const bool isShared = start.memory == shared_.memory;
  for (std::span<OpenRow> rest = rows_; !rest.empty();) {
    const std::span<OpenRow> rows = rest.first(std::min(rest.size(), kMostRowsPerJob));
    const uint64_t from = isShared ? 0 : bindingStart(rows.front().to);
    const uint64_t to = isShared ? kSharedGroupBytes : rows.back().to + rows.back().size();
    TRY(addJobs(rows, {output.buffer, output.offset + from, to - from}, from));
    rest = rest.subspan(rows.size());
  }
  checks_.clear();
  rows_.clear();
  return {};
}

Result<CheckedArguments::Place> CheckedArguments::placeGroup(uint64_t size) {
  const Place fresh{static_cast<uint32_t>(memory_.size()), 0};
  if (size > kMostSmallGroupBytes) {
    TRY(allocate(size, vk::MemoryUse::Device));
    return fresh;
  }
  if (shared_.memory == kNoIndex || shared_.offset + size > kSharedGroupBytes) {
    TRY(allocate(kSharedGroupBytes, vk::MemoryUse::Device));
    shared_ = fresh;
  }
  return Place{shared_.memory, std::exchange(shared_.offset, shared_.offset + size)};
}

Result<vk::DescriptorSet> CheckedArguments::setFor(const ArgumentKernel::Bindings& bindings) {
  static_assert(std::has_unique_object_representations_v<ArgumentKernel::Bindings>);
  for (const Set& recent : std::span(sets_).last(std::min(sets_.size(), kRecentSetCount))) {
    if (std::memcmp(&recent.bindings, &bindings, sizeof bindings) == 0) {
      return recent.set;
    }
  }
  Set& added = sets_.emplace_back(Set{bindings});
  TRY_ASSIGN(added.set, device_.part<ArgumentKernel>().createSet(bindings));
  return added.set;
}

Result<vk::BufferRange> CheckedArguments::allocate(uint64_t size, vk::MemoryUse use) {
  vk::BufferRange& range = memory_.emplace_back();
  TRY_ASSIGN(range, device_.allocator().createBuffer(size, use, vk::Sharing::Shared));
  return range;
}

// Fills `sources_` with what must be bound for the rows, and tells each row which is its own.
void CheckedArguments::findSources(std::span<OpenRow> rows) {
  struct Known {
    uint32_t source;
    uint64_t bufferOffset;
  };
  std::map<std::pair<VkBuffer, uint64_t>, Known> known;
  sources_.clear();
  for (OpenRow& row : rows) {
    const uint64_t start = row.buffer.offset + row.start;
    const auto [entry, isNew] =
        known.try_emplace({row.buffer.buffer, start / kSourceSpan},
                          Known{static_cast<uint32_t>(sources_.size()), row.buffer.offset});
    if (isNew) {
      sources_.push_back({row.buffer.buffer, bindingStart(start), 0});
    }
    row.source = entry->second.source;
    spansBuffers_ |= entry->second.bufferOffset != row.buffer.offset;

    VkDescriptorBufferInfo& source = sources_[row.source];
    const uint64_t end = std::max(source.offset + source.range, start + row.sizeInSource());
    source.offset = std::min(source.offset, bindingStart(start));
    source.range = end - source.offset;
  }
}

// Adds a job for every kSourceCount sources of the rows.
Result<> CheckedArguments::addJobs(std::span<OpenRow> rows, const VkDescriptorBufferInfo& output,
                                   uint64_t outputStart) {
  findSources(rows);
  const auto jobOf = [](const OpenRow& row) { return row.source / ArgumentKernel::kSourceCount; };
  if (sources_.size() > ArgumentKernel::kSourceCount) {
    std::sort(rows.begin(), rows.end(), [&](auto& a, auto& b) { return jobOf(a) < jobOf(b); });
  }
  for (auto first = rows.begin(); first != rows.end();) {
    const auto end = std::partition_point(
        first, rows.end(), [&](const OpenRow& row) { return jobOf(row) == jobOf(*first); });
    TRY(addJob({first, end}, output, outputStart));
    first = end;
  }
  return {};
}

// `output` starts `outputStart` bytes into the group's memory.
Result<> CheckedArguments::addJob(std::span<const OpenRow> rows,
                                  const VkDescriptorBufferInfo& output, uint64_t outputStart) {
  constexpr uint32_t kSourceCount = ArgumentKernel::kSourceCount;
  const auto finished = [&](const OpenRow& open) {
    ArgumentKernel::Row row = open.row;
    const uint64_t start = open.buffer.offset + open.start - sources_[open.source].offset;
    row.start = static_cast<uint32_t>(start / 4);
    row.to = static_cast<uint32_t>((open.to - outputStart) / 4);
    row.source = open.source % kSourceCount;
    return row;
  };

  // A binding that the job has no use for repeats another.
  ArgumentKernel::Bindings bindings{.output = output, .rows = output};
  const size_t firstSource = rows.front().source - rows.front().source % kSourceCount;
  for (uint32_t i = 0; i < kSourceCount; ++i) {
    bindings.sources[i] = sources_[std::min(firstSource + i, sources_.size() - 1)];
  }
  if (rows.size() > 1) {
    const uint64_t size = rows.size() * sizeof(ArgumentKernel::Row);
    TRY_ASSIGN(const vk::BufferRange table, allocate(size, vk::MemoryUse::Upload));
    std::transform(rows.begin(), rows.end(), reinterpret_cast<ArgumentKernel::Row*>(table.mapped),
                   finished);
    TRY(device_.allocator().flush(table, 0, size));
    bindings.rows = {table.buffer, table.offset, size};
  }

  TRY_ASSIGN(const vk::DescriptorSet set, setFor(bindings));
  jobs_.push_back({set, finished(rows.front()), static_cast<uint32_t>(rows.size())});
  return device_.part<ArgumentKernel>().prepare(jobs_.back());
}

// The jobs of a group write different words of one binding, which tools take for a hazard.
void CheckedArguments::recordGroup(VkCommandBuffer commands, Barriers& barriers) const {
  SKUA_CHECK(rows_.empty() && firstJobOfGroup_ < jobs_.size());
  const ArgumentKernel& kernel = device_.part<ArgumentKernel>();
  for (size_t i = firstJobOfGroup_; i < jobs_.size(); ++i) {
    if (i != firstJobOfGroup_) {
      barriers.wait();
    }
    kernel.dispatch(commands, jobs_[i]);
  }
}

void CheckedArguments::reset() noexcept {
  for (const Set& each : sets_) {
    if (each.set.handle) {
      device_.part<ArgumentKernel>().freeSet(each.set);
    }
  }
  for (const vk::BufferRange& range : memory_) {
    device_.free(range);
  }
  places_.clear();
  memory_.clear();
  shared_ = {kNoIndex, 0};
  sets_.clear();
  jobs_.clear();
  checks_.clear();
  rows_.clear();
  mostRows_ = 0;
}

size_t CheckedArguments::bytes() const {
  return bytesOfLists(places_, memory_, sets_, jobs_) +
         mostRows_ * (sizeof(OpenRow) + sizeof(uint32_t));
}

void CheckedArguments::shrink_to_fit() {
  sources_.clear();
  shrinkLists(places_, memory_, sets_, jobs_, checks_, rows_, sources_);
}

}  // namespace skua
