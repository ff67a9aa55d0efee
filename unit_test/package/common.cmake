# What the package tests share. Each starts in the empty folder WORK.
file(REMOVE_RECURSE "${WORK}")
file(MAKE_DIRECTORY "${WORK}")
unset(ENV{CXXFLAGS})
unset(ENV{CMAKE_BUILD_TYPE})
set(configure "${CMAKE_COMMAND}" -G "${GENERATOR}" -C "${WORK}/../settings.cmake" -DCMAKE_EXPORT_COMPILE_COMMANDS=ON)
string(REGEX MATCH "^[0-9]+\\.[0-9]+" minor_version "${VERSION}")

# run([FAILS] [PRINTS pattern] COMMAND word...)
function(run)
  cmake_parse_arguments(PARSE_ARGV 0 arg FAILS PRINTS COMMAND)
  execute_process(COMMAND ${arg_COMMAND} WORKING_DIRECTORY "${WORK}" RESULT_VARIABLE status
                  OUTPUT_VARIABLE output ERROR_VARIABLE output)
  string(REGEX REPLACE "[ \n]+" " " unwrapped "${output}")
  if((status AND NOT arg_FAILS) OR (arg_FAILS AND NOT status))
    message(NOTICE "${output}")
    message(FATAL_ERROR "The status was ${status}: ${arg_COMMAND}")
  elseif(DEFINED arg_PRINTS AND NOT unwrapped MATCHES "${arg_PRINTS}")
    message(NOTICE "${output}")
    message(FATAL_ERROR "\"${arg_PRINTS}\" was not printed by: ${arg_COMMAND}")
  endif()
endfunction()

function(expect_no_line file pattern)
  file(STRINGS "${file}" lines REGEX "${pattern}")
  if(lines)
    message(FATAL_ERROR "${file} has: ${lines}")
  endif()
endfunction()

# The application chose no flags, so it must get only those without which Sporos cannot compile.
function(expect_only_needed_flags build)
  file(STRINGS "${WORK}/${build}/compile_commands.json" command REGEX "\"command\".*with_sporos\\.cpp")
  string(REPLACE " -Werror=cross-execution-space-call" "" command "${command}")
  if(NOT command OR command MATCHES " -(march|mtune|O[0-3s]|W|DNDEBUG|ffast)"
     OR (CUDA AND NOT command MATCHES " -I.*-x cu") OR (NOT CUDA AND command MATCHES " -I"))
    message(FATAL_ERROR "The application is compiled with: ${command}")
  endif()
endfunction()
