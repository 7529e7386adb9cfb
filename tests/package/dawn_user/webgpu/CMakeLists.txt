# This is a folder of its own, since the names must be seen outside it too.

if(DAWN_TREE)
  add_subdirectory(${DAWN_TREE} ${DAWN_FOLDER})
else()
  find_package(Dawn REQUIRED)
  find_package(Dawn REQUIRED)  # Several parts of a project may ask.
endif()
