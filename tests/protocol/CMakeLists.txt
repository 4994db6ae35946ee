triveni_test(protocol)
