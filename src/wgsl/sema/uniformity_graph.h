// The graph of one function's uniformity analysis. A node stands for a value or a point in the
// control flow, and an edge says that the first can be uniform only if the second is.

#pragma once

#include <vector>

#include "wgsl/diagnostics.h"
#include "wgsl/tree.h"

namespace skua::wgsl {

class UniformityGraph {
 public:
  using Node = uint32_t;

  static constexpr Node kNonUniform = 0;
  static constexpr Node kStart = 1;  // Control flow on entry to the function.
  // Each parameter has two nodes after these: its value, and what it points to.
  static constexpr Node parameterValue(uint32_t index) { return 2 + 2 * index; }
  static constexpr Node parameterContents(uint32_t index) { return 3 + 2 * index; }
  static constexpr uint32_t parameterOf(Node node) { return node / 2 - 1; }

  // What a node would be blamed for, if it lies on the way to an error.
  enum class Reason : uint8_t { None, Branch, Variable, Input, Mutable, Result, Written };

  void reset(uint32_t parameterCount) {
    nodes_.assign(parameterValue(parameterCount), {});
    edges_.assign(1, {});
    inputCount_ = parameterValue(parameterCount);
  }

  size_t size() const { return nodes_.size() + edges_.size(); }

  Node add() {
    nodes_.emplace_back();
    return static_cast<Node>(nodes_.size() - 1);
  }
  // Returns the first of `count` consecutive nodes.
  Node addMany(size_t count) {
    nodes_.resize(nodes_.size() + count);
    return static_cast<Node>(nodes_.size() - count);
  }
  Node add(Node target, Reason reason, const Expr& expr) {
    const Node node = add();
    nodes_[node].reason = reason;
    nodes_[node].expr = &expr;
    connect(node, target);
    return node;
  }
  void connect(Node from, Node to) {
    uint32_t& first = nodes_[from].firstEdge;
    if (first != 0 && edges_[first].target == to) return;
    edges_.push_back({to, first});
    first = static_cast<uint32_t>(edges_.size() - 1);
  }

  // Makes all nodes unvisited.
  void startSearch() { ++search_; }
  // Visits the unvisited nodes that `start` leads to, and returns those among them that are
  // kNonUniform, kStart or a parameter's. The result is valid until the next call.
  std::span<const Node> visit(Node start);
  // The reasons along the path by which the latest visit came to kNonUniform.
  std::vector<Note> explain() const;

 private:
  struct NodeData {
    uint32_t firstEdge = 0;  // 0 ends a list.
    uint32_t search = 0;
    Node parent = 0;  // In the search; a node where a visit starts is its own.
    Reason reason = Reason::None;
    const Expr* expr = nullptr;
  };
  struct Edge {
    Node target = 0;
    uint32_t next = 0;
  };

  std::vector<NodeData> nodes_;
  std::vector<Edge> edges_;
  uint32_t inputCount_ = 0;
  uint32_t search_ = 0;
  std::vector<Node> queue_;
  std::vector<Node> reached_;
};

}  // namespace skua::wgsl
