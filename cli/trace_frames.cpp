#include "trace_frames.h"

#include <algorithm>
#include <set>

namespace skua::cli {
namespace {

using Milestones = std::vector<Trace::Milestone>;

Milestones sorted(Milestones milestones) {
  std::sort(milestones.begin(), milestones.end());
  return milestones;
}

// Version 1 gives a present no serial. It is that of the last submit before it.
Milestones presentsOf(const Trace::Device& device, const Milestones& submits) {
  Milestones presents = sorted(device.presents);
  Trace::Id serial = 0;
  auto submit = submits.begin();
  for (Trace::Milestone& present : presents) {
    for (; present.serial == 0 && submit != submits.end() && submit->time <= present.time;
         ++submit) {
      serial = std::max(serial, submit->serial);
    }
    present.serial = serial = std::max(serial, present.serial);
  }
  return presents;
}

// Those of the milestones that cover a pass which no earlier one does.
Milestones afterNewPasses(const Milestones& milestones, const Trace::Device& device) {
  std::set<Trace::Id> withPasses;
  for (const Trace::Work& work : device.work) {
    if (work.isPass) withPasses.insert(work.serial);
  }
  Milestones kept;
  for (const Trace::Milestone& each : milestones) {
    const auto next = withPasses.upper_bound(kept.empty() ? 0 : kept.back().serial);
    if (next != withPasses.end() && *next <= each.serial) kept.push_back(each);
  }
  return kept;
}

}  // namespace

Coverage::Coverage(std::vector<Trace::Slice> slices) {
  std::sort(slices.begin(), slices.end(),
            [](const Trace::Slice& a, const Trace::Slice& b) { return a.start < b.start; });
  for (const Trace::Slice& slice : slices) {
    if (!stretches_.empty() && slice.start <= end()) {
      stretches_.back().end = std::max(end(), slice.end);
    } else {
      stretches_.push_back({slice.start, slice.end, before(slice.start)});
    }
  }
}

double Coverage::before(double time) const {
  const auto later = std::partition_point(stretches_.begin(), stretches_.end(),
                                          [&](const Stretch& each) { return each.start < time; });
  if (later == stretches_.begin()) return 0;
  const Stretch& last = *std::prev(later);
  return last.coveredBefore + std::min(time, last.end) - last.start;
}

Coverage busyTimeOf(const Trace::Device& device) {
  std::vector<Trace::Slice> slices;
  slices.reserve(device.work.size());
  for (const Trace::Work& work : device.work) slices.push_back(work.slice);
  return Coverage(std::move(slices));
}

Frames framesOf(const Trace::Device& device, const Coverage& stalls, const Coverage& compiles) {
  const Milestones submits = sorted(device.submits);
  Frames frames{"a present"};
  Milestones ends = presentsOf(device, submits);
  if (ends.empty()) {
    frames.endedBy = "the result of a pass";
    ends = afterNewPasses(sorted(device.results), device);
    if (Milestones others = afterNewPasses(submits, device); ends.size() < 2 && others.size() > 1) {
      frames.endedBy = "the submit of a pass";
      ends = std::move(others);
    }
  }

  // The first frame starts with the device's first submit.
  const Coverage busy = busyTimeOf(device);
  double start = submits.empty() ? 0 : submits.front().time;
  for (const Trace::Milestone& end : ends) {
    start = std::min(start, end.time);
    frames.list.push_back({.number = frames.list.size() + 1,
                           .start = start,
                           .length = end.time - start,
                           .idleTime = end.time - start - busy.between(start, end.time),
                           .stallTime = stalls.between(start, end.time),
                           .compileTime = compiles.between(start, end.time)});
    start = end.time;
  }

  const auto frameOf = [&](Trace::Id serial) {
    const auto end = std::partition_point(ends.begin(), ends.end(),
                                          [&](const auto& each) { return each.serial < serial; });
    return end == ends.end() ? nullptr : &frames.list[end - ends.begin()];
  };
  for (const Trace::Milestone& submit : submits) {
    if (Frame* frame = frameOf(submit.serial)) ++frame->submits;
  }
  for (const Trace::Work& work : device.work) {
    if (Frame* frame = frameOf(work.serial)) {
      frame->gpuTime += work.slice.end - work.slice.start;
      frame->passes += work.isPass;
      frame->commands += work.commands;
      frame->barriers += work.barriers;
    }
  }
  return frames;
}

}  // namespace skua::cli
