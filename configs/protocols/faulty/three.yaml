# An attempt at a simpler MSI, with no Upgrade and fewer races to think about. It has one fault: find it by reading,
# then ask `triveni verify`.
format: 2
extends: msi

cache:
  transitions:
    # A sharer that wants to write lets go of its copy, and asks as if it had none.
    - {state: S,            event: store,          do: [send GetM, wait], next: IM_D}
    # A cache with nothing to give answers at once. One that is writing back finishes that first.
    - {state: [IS_D, IM_D], event: [FwdGetS, Inv], do: [send Ack]}
    - {state: MI_A,         event: [FwdGetS, Inv], do: [wait]}
