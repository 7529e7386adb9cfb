// The command encoder: copies and query results, the lock that an open pass holds on it, and
// finish().

#pragma once

#include "commands/command_buffer.h"
#include "commands/encoder.h"

namespace skua {

struct TextureRegion;

class CommandEncoder final : public Encoder {
 public:
  static Result<Ref<CommandEncoder>> create(Device& device,
                                            const WGPUCommandEncoderDescriptor& desc);

  CommandEncoder(Device& device, const WGPUCommandEncoderDescriptor& desc)
      : Encoder(device, WGPUSkuaObjectType_CommandEncoder, desc.label) {}

  Result<> copyBufferToBuffer(Buffer* source, uint64_t sourceOffset, Buffer* destination,
                              uint64_t destinationOffset, uint64_t size);
  // The data goes into a buffer of its own, from which the command copies.
  Result<> writeBuffer(Buffer* buffer, uint64_t offset, const void* data, size_t size);
  Result<> clearBuffer(Buffer* buffer, uint64_t offset, uint64_t size);
  Result<> clearTexture(Texture* texture, const WGPUSkuaSubresourceRange& range);
  // Copies to the texture if `textureUsage` is kCopyDestination, and from it if that is
  // kCopySource.
  Result<> copyBufferTexture(const WGPUTexelCopyBufferInfo* linear,
                             const WGPUTexelCopyTextureInfo* image, const WGPUExtent3D* size,
                             Usage textureUsage);
  Result<> copyTextureToTexture(const WGPUTexelCopyTextureInfo* source,
                                const WGPUTexelCopyTextureInfo* destination,
                                const WGPUExtent3D* size);
  Result<> resolveQuerySet(QuerySet* querySet, uint32_t firstQuery, uint32_t queryCount,
                           Buffer* destination, uint64_t destinationOffset);
  Result<> writeTimestamp(QuerySet* querySet, uint32_t index);

  Result<Ref<CommandBuffer>> finish(const WGPUCommandBufferDescriptor& desc);

  // Locks the encoder for a pass that begins in `call`. Returns the recording for the pass to add
  // to, or null if the pass is to ignore its commands.
  Recording* lock(const char* call, ObjectType passType) noexcept;
  // Remembers the label of the pass that holds the lock, which may be released without ending.
  void notePassLabel(std::string_view label) {
    label = DebugGroups::shortened(label);
    passLabel_.append(label.data(), label.size());
  }
  bool isLocked() const { return state() == State::Locked; }
  void unlock(Result<> outcomeOfPass) noexcept;

 private:
  std::string nameOfOpenPass() const override {
    return nameOf(passType_, {passLabel_.data(), passLabel_.size()});
  }
  // Opens the scope of a copy.
  void beginTransfer();
  ScopeEntry endCopy() { return recording().schedule.addOtherCopy(recording()); }
  void use(TextureNumber texture, const TextureRegion& region, Usage usage);

  Recording::Pointer owned_;
  // The type and the label of the open pass, by which an error names it.
  ObjectType passType_{};
  SmallVector<char, 48> passLabel_;
};

// Records a step of a query that has been validated, as a scope of its own.
void recordQuery(Recording& recording, QueryStep::Kind kind, QuerySet& querySet, uint32_t index);

}  // namespace skua
