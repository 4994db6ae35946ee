# An attempt at MESI. It has one fault: find it by reading, then ask `triveni verify`.
format: 2
extends: msi

messages:
  DataE: {class: response, data: true, doc: "You may read and, since nobody else has the line, write"}

cache:
  states:
    E: {permission: write, doc: "The only copy, and the same as memory"}
  transitions:
    - {state: IS_D, event: DataE,   do: [install, send Unblock], next: E}
    - {state: E,    event: load,    do: [perform]}
    - {state: E,    event: store,   do: [perform], next: M}
    # The line is clean, so no data need go with an eviction or an answer.
    - {state: E,    event: evict,   next: I}
    - {state: E,    event: FwdGetS, do: [send Ack], next: S}
    - {state: E,    event: Inv,     do: [send Ack], next: I}

directory:
  transitions:
    - {state: ForS, event: ready, if: [not dirty, not shared], do: [send DataE], next: Granted}
