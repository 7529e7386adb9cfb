# shellcheck shell=bash
cat >blur.wgsl <<'END'
@compute @workgroup_size(64)
fn blur(@builtin(local_invocation_index) index: u32) {
  if index >= 48 { return; }
  workgroupBarrier();
}
END
skua wgsl blur.wgsl || (($? == 1))
