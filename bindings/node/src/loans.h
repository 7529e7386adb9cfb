// ArrayBuffers that point into the mapped memory of a buffer. Each such *loan* keeps its memory
// alive, and ends in one of two ways:
//
// - JavaScript detaches the ArrayBuffer, and says so.
// - The engine finalizes the contents. A program can move those to another ArrayBuffer, even one of
//   another thread, so this is the only word on contents that JavaScript has not detached.
//
// When a worker ends, Node and Bun finalize all of its contents, though another thread may have
// them. So a finalizer only marks its loan, which ends when JavaScript next calls end(). That shows
// that the thread had not ended. A loan that is still open when it does is never released.
#pragma once

#include <node_api.h>

#include <cstdint>
#include <map>
#include <memory>
#include <mutex>

#include "core.h"

namespace skua::node {

class Events;

class Loans : public std::enable_shared_from_this<Loans> {
 public:
  // The listener of `events` is called with `eventId` when end() has something to do.
  Loans(Events* events, uint32_t eventId) : events_(events), eventId_(eventId) {}

  // Null if the range cannot be lent. No two loans may have the same `id`.
  napi_value lend(napi_env env, uint64_t id, WGPUBuffer buffer, uint64_t offset, uint64_t size);

  // Ends the loan `id`, if there is one, and those whose contents have been finalized.
  void end(uint64_t id);

  // Call it before the events are destroyed.
  void close();

 private:
  struct Ticket {
    std::shared_ptr<Loans> loans;
    uint64_t id;
  };

  static void finalize(napi_env env, void* data, void* ticket);

  std::mutex mutex_;  // Deno runs finalizers on any thread.
  Events* events_;
  const uint32_t eventId_;
  std::map<uint64_t, core::Loan> open_;
  std::map<uint64_t, core::Loan> finalized_;
};

}  // namespace skua::node
