#include "wgsl/sema/uniformity_graph.h"

#include <algorithm>

namespace skua::wgsl {
namespace {

// A longer chain of reasons loses its middle.
constexpr size_t kMostNotes = 8;

std::string describe(UniformityGraph::Reason reason, const Expr& expr) {
  using enum UniformityGraph::Reason;
  switch (reason) {
    case Branch: return "control flow depends on this value";
    case Variable:
      return format("that depends on '{}'",
                    (expr.kind == ExprKind::Identifier ? expr.variable() : rootOf(expr))->name);
    case Input:
      return format("the input '{}' may differ between invocations", expr.variable()->name);
    case Mutable:
      return format(
          "'{}' is writable memory, so what is read from it may differ between invocations",
          rootOf(expr)->name);
    case Result:
      return format("the result of '{}' may differ between invocations",
                    expr.kind == ExprKind::Call ? expr.function()->name : toText(expr.builtin));
    case Written:
      return "the call may write a value that differs between invocations through this pointer";
    case None: break;
  }
  failUnreachable();
}

}  // namespace

std::span<const UniformityGraph::Node> UniformityGraph::visit(Node start) {
  queue_.clear();
  reached_.clear();
  const auto enqueue = [&](Node node, Node parent) {
    if (std::exchange(nodes_[node].search, search_) == search_) return;
    nodes_[node].parent = parent;
    (node < inputCount_ ? reached_ : queue_).push_back(node);
  };
  enqueue(start, start);
  // Breadth first, so that an explanation is as short as it can be. The queue grows meanwhile.
  for (size_t next = 0; next < queue_.size();) {
    const Node node = queue_[next++];
    for (uint32_t edge = nodes_[node].firstEdge; edge != 0; edge = edges_[edge].next) {
      enqueue(edges_[edge].target, node);
    }
  }
  return reached_;
}

std::vector<Note> UniformityGraph::explain() const {
  std::vector<const NodeData*> path;
  for (Node node = kNonUniform; nodes_[node].parent != node;) {
    node = nodes_[node].parent;
    if (nodes_[node].reason != Reason::None) path.push_back(&nodes_[node]);
  }
  std::reverse(path.begin(), path.end());
  if (path.size() > kMostNotes)
    path.erase(path.begin() + kMostNotes / 2, path.end() - kMostNotes / 2);
  std::vector<Note> notes;
  notes.reserve(path.size());
  for (const NodeData* node : path)
    notes.push_back({node->expr->span, describe(node->reason, *node->expr)});
  return notes;
}

}  // namespace skua::wgsl
