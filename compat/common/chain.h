// The application's chains, without the structs that only a layer knows. The core still does all
// the validation.

#pragma once

#include <array>
#include <cstring>
#include <initializer_list>

#include "common/core.h"

namespace skua::compat {

// No valid chain is as long, even with its foreign structs. So what is copied of a longer one, or
// of a circle, is invalid too.
inline constexpr size_t kLongest = kMostExtensions + 4;

// A descriptor's chain. The application's structs are never changed, so those that stay are copied.
class Chain {
 public:
  // Copies `given`, less the structs of the `foreign` types, which are the layer's business.
  Chain(const WGPUChainedStruct* given, std::initializer_list<uint32_t> foreign);
  Chain(const Chain&) = delete;
  Chain& operator=(const Chain&) = delete;

  // The application's struct of that type, foreign or not, if it gave one.
  template <typename Struct>
  const Struct* find(uint32_t type) const {
    return reinterpret_cast<const Struct*>(findLink(type));
  }

  // At most twice.
  template <typename Struct>
  void add(const Struct& extension) {
    static_assert(sizeof extension <= sizeof(AnyExtension));
    add(extension.chain, sizeof extension);
  }

  WGPUChainedStruct* head() { return size_ == 0 ? nullptr : &links_[0].chain; }

 private:
  const WGPUChainedStruct* findLink(uint32_t type) const;
  void add(const WGPUChainedStruct& link, size_t size);

  const WGPUChainedStruct* const given_;
  std::array<AnyExtension, kLongest + 2> links_{};
  size_t size_ = 0;
};

// The chain of a struct that the core is to fill in, which needs the application's own structs and
// not copies. For as long as this exists, those of the `foreign` types are taken out of it.
class OutputChain {
 public:
  OutputChain(WGPUChainedStruct*& head, std::initializer_list<uint32_t> foreign);
  OutputChain(const OutputChain&) = delete;
  OutputChain& operator=(const OutputChain&) = delete;
  ~OutputChain();

  template <typename Struct>
  Struct* find(uint32_t type) const {
    return reinterpret_cast<Struct*>(findLink(type));
  }

 private:
  struct Taken {
    WGPUChainedStruct** from;
    WGPUChainedStruct* link;
  };

  WGPUChainedStruct* findLink(uint32_t type) const;

  std::array<Taken, kLongest> taken_{};
  size_t size_ = 0;
};

}  // namespace skua::compat
