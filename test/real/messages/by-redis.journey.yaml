journey: Order to books, by Redis
intent: The same, with no step on the broker, so that only footprints can show what became of the message

steps:
  - id: purchase
    use: ../vendure/purchase.journey.yaml
    with: { admin: false }

  - id: posting
    erp: { posting: { reference: "${purchase.code}" } }
    eventually: 10s
    expect: { count: 1, balanced: true }

agree:
  booked: { as: money, values: ["${purchase.total}", "${posting.debit}"] }
