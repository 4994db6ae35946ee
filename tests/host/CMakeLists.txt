triveni_test(host)
