#include "queue/write_rounds.h"

#include <algorithm>
#include <bit>

#include "base/check.h"

namespace skua {
namespace {

// A write that touches more cells than this gets a round of its own.
constexpr uint64_t kMostCellsOfWrite = 64;
// A cell that has listed this many writes forgets them, and later writes to it follow them all.
constexpr uint32_t kMostWritesOfCell = 32;

bool overlap(const TexelBox& a, const TexelBox& b) {
  const auto along = [&](size_t i) { return a.start[i] < b.end[i] && b.start[i] < a.end[i]; };
  return along(0) && along(1) && along(2);
}

bool covers(const TexelBox& a, const TexelBox& b) {
  const auto along = [&](size_t i) { return a.start[i] <= b.start[i] && b.end[i] <= a.end[i]; };
  return along(0) && along(1) && along(2);
}

// Divides the texture into cells of about the average write's size, each of which lists the writes
// that touch it. The cells are hashed, and those that collide simply share their list.
class WriteGrid {
 public:
  explicit WriteGrid(std::span<const TexelBox> writes)
      : writes_(writes), cells_(std::bit_ceil(2 * writes.size())) {
    for (size_t axis = 0; axis < 3; ++axis) {
      uint64_t sum = 0;
      for (const TexelBox& write : writes) {
        sum += write.length(axis);
      }
      shifts_[axis] = std::countr_zero(std::bit_ceil(sum / writes.size()));
    }
    rounds_.reserve(writes.size());
    links_.reserve(writes.size() + 1);
  }

  std::vector<uint32_t> run() && {
    for (const TexelBox& write : writes_) {
      place(write);
    }
    return std::move(rounds_);
  }

 private:
  struct Cell {
    uint32_t firstLink = 0;  // 0 ends a list.
    uint32_t count = 0;
    uint32_t firstRound = 0;  // The one after those of the writes that it has forgotten.
  };

  struct Link {
    uint32_t write;
    uint32_t next;
  };

  void place(const TexelBox& write) {
    TexelBox cells{};
    for (size_t axis = 0; axis < 3; ++axis) {
      cells.start[axis] = write.start[axis] >> shifts_[axis];
      cells.end[axis] = ((write.end[axis] - 1) >> shifts_[axis]) + 1;
    }
    if (uint64_t{cells.length(0)} * cells.length(1) * cells.length(2) > kMostCellsOfWrite) {
      rounds_.push_back(roundCount_);
      firstRound_ = ++roundCount_;
      return;
    }
    uint32_t round = firstRound_;
    forEach(cells, [&](Cell& cell) { round = std::max(round, firstRoundIn(cell, write)); });
    const auto index = static_cast<uint32_t>(rounds_.size());
    rounds_.push_back(round);
    roundCount_ = std::max(roundCount_, round + 1);
    forEach(cells, [&](Cell& cell) { list(cell, index); });
  }

  // The first round that the writes of the cell leave for a new one. It marks those that it covers.
  uint32_t firstRoundIn(const Cell& cell, const TexelBox& write) {
    uint32_t first = cell.firstRound;
    for (uint32_t link = cell.firstLink; link != 0; link = links_[link].next) {
      const TexelBox& earlier = writes_[links_[link].write];
      uint32_t& round = rounds_[links_[link].write];
      if (round != kCoveredWrite && overlap(write, earlier)) {
        round = covers(write, earlier) ? kCoveredWrite : round;
        first = round == kCoveredWrite ? first : std::max(first, round + 1);
      }
    }
    return first;
  }

  void list(Cell& cell, uint32_t write) {
    if (cell.count == kMostWritesOfCell) {
      for (; cell.firstLink != 0; cell.firstLink = links_[cell.firstLink].next) {
        if (const uint32_t round = rounds_[links_[cell.firstLink].write]; round != kCoveredWrite) {
          cell.firstRound = std::max(cell.firstRound, round + 1);
        }
      }
      cell.count = 0;
    }
    links_.push_back({write, cell.firstLink});
    cell.firstLink = static_cast<uint32_t>(links_.size() - 1);
    ++cell.count;
  }

  template <typename Function>
  void forEach(const TexelBox& cells, Function function) {
    for (uint64_t z = cells.start[2]; z < cells.end[2]; ++z) {
      for (uint64_t y = cells.start[1]; y < cells.end[1]; ++y) {
        const uint64_t row = (z << 20 | y) * 0x9E37'79B9'7F4A'7C15 >> 32;
        for (uint64_t x = cells.start[0]; x < cells.end[0]; ++x) {
          function(cells_[(row + x) & (cells_.size() - 1)]);
        }
      }
    }
  }

  const std::span<const TexelBox> writes_;
  std::array<int, 3> shifts_{};  // The logarithms of a cell's sides.
  std::vector<Cell> cells_;
  std::vector<Link> links_{1};
  std::vector<uint32_t> rounds_;
  uint32_t firstRound_ = 0;  // The one after that of the last write with a round of its own.
  uint32_t roundCount_ = 0;
};

}  // namespace

std::vector<uint32_t> assignRounds(std::span<const TexelBox> writes) {
  SKUA_CHECK(!writes.empty());
  return WriteGrid(writes).run();
}

}  // namespace skua
