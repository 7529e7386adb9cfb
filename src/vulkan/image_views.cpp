#include "vulkan/image_views.h"

#include "base/undo.h"

namespace skua::vk {
namespace {

constexpr uint64_t kBytesPerImageView = 1024;

}  // namespace

Result<ImageViews::Use> ImageViews::acquire(Table& table, VkImage image, const ImageViewKey& key) {
  {
    const Lock lock(mutex_);
    if (const auto found = table.views_.find(key); found != table.views_.end()) {
      return addUser(found->second);
    }
  }

  TRY_ASSIGN(VkImageView handle, create(image, key));
  Undo destroy([&] { device_.fn.DestroyImageView(device_.handle, handle, nullptr); });
  const Lock lock(mutex_);
  // Another thread may have made the same view meanwhile.
  const auto [entry, isNew] = table.views_.try_emplace(key);
  View& view = entry->second;
  if (isNew) {
    view.handle = handle;
    view.table = &table;
    view.key = &entry->first;
    destroy.dismiss();
  }
  return addUser(view);
}

Result<VkImageView> ImageViews::create(VkImage image, const ImageViewKey& key) const {
  const VkImageViewUsageCreateInfo usage{.sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_USAGE_CREATE_INFO,
                                         .usage = key.usage};
  const VkImageViewCreateInfo info{
      .sType = VK_STRUCTURE_TYPE_IMAGE_VIEW_CREATE_INFO,
      .pNext = &usage,
      .image = image,
      .viewType = key.type,
      .format = key.format,
      .components = {key.swizzle[0], key.swizzle[1], key.swizzle[2], key.swizzle[3]},
      .subresourceRange = {key.aspects, key.baseLevel, key.levelCount, key.baseLayer,
                           key.layerCount}};
  VkImageView handle = VK_NULL_HANDLE;
  TRY(check(device_.fn.CreateImageView(device_.handle, &info, nullptr, &handle),
            "vkCreateImageView"));
  return handle;
}

ImageViews::Use ImageViews::addUser(View& view) {
  if (view.isLinked()) {
    view.unlink();
    countOut(kBytesPerImageView);
  }
  ++view.users;
  return {view.handle, view.table, &view};
}

void ImageViews::release(const Use& use) noexcept {
  if (!use.table) return;
  Lock lock(mutex_);
  if (use.table->isClosed_ || --use.view->users > 0) return;
  use.view->lastUse = sweepCount();
  spare_.pushBack(*use.view);
  countIn(kBytesPerImageView);
  if (!hasRoomFor(0)) destroyOldest(lock);
  lock.unlock();
  requestSweep();
}

void ImageViews::close(Table& table) noexcept {
  Views views;
  Lock lock(mutex_);
  table.isClosed_ = true;
  views.swap(table.views_);
  for (auto& [key, view] : views) {
    if (view.isLinked()) {
      view.unlink();
      countOut(kBytesPerImageView);
    }
  }
  lock.unlock();
  for (const auto& [key, view] : views) {
    device_.fn.DestroyImageView(device_.handle, view.handle, nullptr);
  }
}

void ImageViews::destroyOldest(Lock& lock) noexcept {
  const View& view = *spare_.popFront();
  countOut(kBytesPerImageView);
  VkImageView handle = view.handle;
  view.table->views_.erase(ImageViewKey(*view.key));
  lock.unlock();
  device_.fn.DestroyImageView(device_.handle, handle, nullptr);
  lock.lock();
}

bool ImageViews::sweep() noexcept {
  Lock lock(mutex_);
  while (!spare_.empty() && isStale(spare_.front()->lastUse)) destroyOldest(lock);
  return !spare_.empty();
}

}  // namespace skua::vk
