# The names of Dawn's targets, for a project that has Skua as a subdirectory or finds the installed
# drop-in. A name that is already a target is left alone.

cmake_policy(VERSION 3.24)  # The project that includes this may have older policies.

# skua_give_dawn_names(PREFIX LIBRARY GLFW_LIBRARIES) makes the names, each with PREFIX before it.
# Dawn is in many parts and the drop-in is the one target LIBRARY, so a name stands for that, for
# its headers alone, or for its headers and the GLFW_LIBRARIES that webgpu_glfw.h needs.
function(skua_give_dawn_names prefix library glfw_libraries)
  foreach(name webgpu_dawn dawn_native dawn_proc)
    if(NOT TARGET ${prefix}${name})
      add_library(${prefix}${name} ALIAS ${library})
    endif()
  endforeach()

  foreach(name webgpu_c webgpu_cpp dawn_headers dawncpp dawncpp_headers dawn_public_config
               webgpu_glfw dawn_glfw)
    if(NOT TARGET ${prefix}${name})
      add_library(${prefix}${name} INTERFACE IMPORTED GLOBAL)
      target_include_directories(${prefix}${name} INTERFACE
                                 $<TARGET_PROPERTY:${library},INTERFACE_INCLUDE_DIRECTORIES>)
      if(name MATCHES "_glfw$")
        target_link_libraries(${prefix}${name} INTERFACE ${glfw_libraries})
      endif()
    endif()
  endforeach()
endfunction()

# Dawn's tree has a copy of GLFW, which its users link as `glfw`. The system's stands in for it.
function(skua_find_glfw)
  if(NOT TARGET glfw)
    find_package(glfw3 QUIET GLOBAL)
  endif()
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
  cmake_language(EVAL CODE "${defer} skua_find_glfw)")
endfunction()
