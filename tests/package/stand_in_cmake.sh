#!/usr/bin/env bash
# Writes bin/cmake, for a test that installs a package from its sources: stand_in_cmake.sh BUILT PATH
#
# That cmake really configures. Compiling would take minutes, so in its place the target must exist,
# and the file BUILT goes where that target would put it, which is PATH from the build's folder.
# In PATH, the word TARGET stands for the target's name.

set -euo pipefail

mkdir -p bin
cat >bin/cmake <<END
#!/usr/bin/env bash
set -e
[[ \$1 == --build ]] || exec "$(command -v cmake)" "\$@"
[[ \$3 == --target ]]
"$(command -v cmake)" --build "\$2" --target help | grep -w "\$4"
cp "$1" "\$2/${2//TARGET/\$4}"
END
chmod +x bin/cmake
