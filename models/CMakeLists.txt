foreach(folder gpu interconnect memory queues)
  triveni_part(${folder}_models ${folder} core)
endforeach()
