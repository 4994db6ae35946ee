# Both wavefronts use one L1, so the narrowest scope is enough.
format: 1
title: Message passing within a work-group
variables: [data, flag]
threads:
  cu0: [store data 1, release work_group, store flag 1]
  cu0.1: [r0 = load flag, acquire work_group, r1 = load data]
forbidden:
  - {r0: 1, r1: 0}
