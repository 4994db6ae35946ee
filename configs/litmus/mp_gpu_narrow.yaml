# An acquire for the work-group leaves old copies in the L1.
format: 1
title: Message passing between compute units, at too narrow a scope
variables: [data, flag]
threads:
  cu0: [store data 1, release work_group, store flag 1]
  cu1: [r0 = load flag device, acquire work_group, r1 = load data]
allowed:
  - {r0: 1, r1: 0}
