# An attempt at MOESI. It has one fault: find it by reading, then ask `triveni verify`.
format: 2
extends: mesi

cache:
  states:
    O: {permission: read, doc: "A copy that others may share, and which answers their probes"}
  transient_states:
    OM_A: {permission: read, doc: Asked to write the copy that it owns}
  transitions:
    - {state: [M, O],    event: FwdGetS, do: [send SharedData], next: O}
    - {state: [O, OM_A], event: load,    do: [perform]}
    - {state: O,         event: store,   do: [send Upgrade, wait], next: OM_A}
    - {state: O,         event: evict,   next: I}
    - {state: O,         event: Inv,     do: [send DirtyData], next: I}
    - {state: OM_A,      event: Grant,   do: [send Unblock], next: M}
    - {state: OM_A,      event: FwdGetS, do: [send SharedData]}
    - {state: OM_A,      event: Inv,     do: [send DirtyData], next: IM_A}
    - {state: SM_A,      event: DataM,   do: [install, send Unblock], next: M}

directory:
  transitions:
    - {state: [ForS, ForRead], event: SharedData, do: [install]}
