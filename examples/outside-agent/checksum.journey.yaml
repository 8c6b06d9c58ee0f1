journey: Checksum
intent: A layer from outside the package takes a step

steps:
  - id: digest
    x-checksum: { text: abc }
    effect: read
    expect: { sha256: ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad }
