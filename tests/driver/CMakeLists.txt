triveni_test(driver)
