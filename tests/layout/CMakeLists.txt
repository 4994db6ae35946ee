triveni_test(layout)
