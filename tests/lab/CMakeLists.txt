triveni_test(lab lab)
add_dependencies(lab_test cli)
triveni_python_test(lab)
