# What `cpack` makes of the installed files: a Debian package and a tarball that can go anywhere,
# or for Windows a zip.

if(WIN32)
  set(CPACK_GENERATOR ZIP)
  string(REPLACE AMD64 x86_64 processor ${CMAKE_SYSTEM_PROCESSOR})
  string(TOLOWER windows-${processor} CPACK_SYSTEM_NAME)
elseif(APPLE)
  set(CPACK_GENERATOR TGZ)
else()
  set(CPACK_GENERATOR DEB TGZ)
endif()
set(CPACK_PACKAGE_CONTACT "The Skua project")
set(CPACK_STRIP_FILES ON)

set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION libs)
set(CPACK_DEBIAN_PACKAGE_DESCRIPTION
    "The standard webgpu.h interface and a WGSL compiler: libraries, headers and the skua command.")
# With the versions of the C and C++ libraries, apt refuses a system that is too old for this build.
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS libvulkan1)
set(CPACK_DEBIAN_PACKAGE_RECOMMENDS "mesa-vulkan-drivers | vulkan-icd")

include(CPack)
