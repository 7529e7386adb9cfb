# The names of Dawn's targets, for a project that has Skua as a subdirectory or finds the installed
# drop-in. A name that is already a target is left alone.

cmake_policy(VERSION 3.24)  # The project that includes this may have older policies.

# skua_give_dawn_names(PREFIX LIBRARY GLFW_LIBRARIES) makes the names, each with PREFIX before it.
# Dawn is in many parts and the drop-in is the one target LIBRARY, so a name stands for that, for
# its headers alone, or for its headers and the GLFW_LIBRARIES that webgpu_glfw.h needs.
function(skua_give_dawn_names prefix library glfw_libraries)
  if(NOT TARGET ${prefix}webgpu_dawn)
    add_library(${prefix}webgpu_dawn ALIAS ${library})
  endif()

  foreach(name dawn_native dawn_proc webgpu_c webgpu_cpp dawn_headers dawncpp dawncpp_headers
               dawn_public_config dawn_common dawn_platform webgpu_glfw dawn_glfw)
    set(target ${prefix}${name})
    if(TARGET ${target})
      continue()
    endif()
    add_library(${target} INTERFACE IMPORTED GLOBAL)
    target_include_directories(${target} INTERFACE
                               $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
    target_compile_definitions(${target} INTERFACE SKUA_DAWN_HEADERS SKUA_FLAGS_AS_CONDITIONS)
    if(name MATCHES "^dawn_(native|proc)$")
      target_link_libraries(${target} INTERFACE ${library})
    elseif(name MATCHES "_glfw$")
      target_link_libraries(${target} INTERFACE ${glfw_libraries})
    endif()
  endforeach()
endfunction()

# Dawn's tree has a copy of GLFW, which its users link as `glfw`. The system's stands in for it.
function(skua_find_glfw)
  if(NOT TARGET glfw)
    find_package(glfw3 QUIET GLOBAL)
    if(NOT TARGET glfw)
      message(STATUS "Skua has no copy of GLFW, and found none. To open windows, install it")
    endif()
  endif()
endfunction()

# Finds GLFW if a target in FOLDER, or below it, links Dawn's library for GLFW. In any other project
# the name `glfw` must go on meaning -lglfw.
function(skua_find_glfw_if_linked folder)
  get_directory_property(targets DIRECTORY ${folder} BUILDSYSTEM_TARGETS)
  foreach(target IN LISTS targets)
    get_target_property(own ${target} LINK_LIBRARIES)
    get_target_property(passed_on ${target} INTERFACE_LINK_LIBRARIES)
    if("${own};${passed_on}" MATCHES "(webgpu|dawn)_glfw")
      skua_find_glfw()
      return()
    endif()
  endforeach()
  get_directory_property(subfolders DIRECTORY ${folder} SUBDIRECTORIES)
  foreach(subfolder IN LISTS subfolders)
    skua_find_glfw_if_linked(${subfolder})
  endforeach()
endfunction()

# Gives all the names, and `glfw`, once the whole project has been read. Until then the project may
# take any of them for a target of its own.
function(skua_give_dawn_names_later library glfw_libraries)
  # A deferred call reads its variables when it runs, so their values are written into it now.
  set(defer "cmake_language(DEFER DIRECTORY [[${CMAKE_SOURCE_DIR}]] CALL")
  foreach(prefix "" dawn::)
    cmake_language(EVAL CODE
                   "${defer} skua_give_dawn_names [[${prefix}]] ${library} [[${glfw_libraries}]])")
  endforeach()
  cmake_language(EVAL CODE "${defer} skua_find_glfw_if_linked [[${CMAKE_BINARY_DIR}]])")
endfunction()
