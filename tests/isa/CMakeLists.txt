# LLVM's own list of mnemonics is read from its library.
find_library(llvm_library NAMES libLLVM.so.19.1 LLVM-19 REQUIRED)

triveni_test(isa)
target_compile_definitions(isa_test PRIVATE TRIVENI_LLVM_LIBRARY="${llvm_library}")
