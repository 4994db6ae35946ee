file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(litmus STATIC ${sources})
target_compile_options(litmus PRIVATE -O1)
target_link_libraries(litmus PUBLIC lab)
