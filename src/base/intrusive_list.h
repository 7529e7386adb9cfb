// A doubly linked list through the items themselves, so adding and removing never allocate.
// An item derives from ListNode<Tag>, once for each list that it can be in at a time.

#pragma once

#include <utility>

namespace skua {

template <typename Tag>
class ListNode {
 public:
  ListNode() = default;
  ListNode(const ListNode&) = delete;
  ListNode& operator=(const ListNode&) = delete;

  bool isLinked() const { return next_ != this; }

  void unlink() {
    previous_->next_ = next_;
    next_->previous_ = previous_;
    previous_ = next_ = this;
  }

 private:
  template <typename, typename>
  friend class IntrusiveList;

  ListNode* previous_ = this;
  ListNode* next_ = this;
};

template <typename T, typename Tag = T>
class IntrusiveList {
  using Node = ListNode<Tag>;

 public:
  bool empty() const { return !head_.isLinked(); }
  T* front() const { return itemAt(head_.next_); }
  T* after(const T& item) const { return itemAt(static_cast<const Node&>(item).next_); }

  void pushBack(T& item) {
    Node& node = item;
    node.previous_ = head_.previous_;
    node.next_ = &head_;
    head_.previous_->next_ = &node;
    head_.previous_ = &node;
  }

  // These two return null when the list is empty.
  T* popFront() {
    T* item = front();
    if (item) {
      static_cast<Node*>(item)->unlink();
    }
    return item;
  }

  T* popBack() {
    T* item = itemAt(head_.previous_);
    if (item) {
      static_cast<Node*>(item)->unlink();
    }
    return item;
  }

  // Moves the items for which predicate(item) holds to the end of `other`.
  template <typename Predicate>
  void moveIf(IntrusiveList& other, Predicate predicate) {
    for (T* item = front(); item;) {
      T& current = *std::exchange(item, after(*item));
      if (predicate(current)) {
        static_cast<Node&>(current).unlink();
        other.pushBack(current);
      }
    }
  }

  // Moves every item of `other` to the end of this list.
  void splice(IntrusiveList& other) {
    if (!other.empty()) {
      other.head_.next_->previous_ = head_.previous_;
      other.head_.previous_->next_ = &head_;
      head_.previous_->next_ = other.head_.next_;
      head_.previous_ = other.head_.previous_;
      other.head_.previous_ = other.head_.next_ = &other.head_;
    }
  }

 private:
  T* itemAt(Node* node) const { return node == &head_ ? nullptr : static_cast<T*>(node); }

  Node head_;
};

}  // namespace skua
