file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(verify STATIC ${sources})
target_compile_options(verify PRIVATE -O1)  # its time goes in other processes
target_link_libraries(verify PUBLIC lab PRIVATE compiler_client)
