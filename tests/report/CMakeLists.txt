triveni_python_test(report)
