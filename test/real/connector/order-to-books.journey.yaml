journey: Order to books
intent: A purchase in Vendure becomes one posted journal entry in Tryton, for the amount that was paid

inputs: { admin: true }           # whether to look at Vendure's admin UI too

steps:
  - id: purchase                  # has the API, the database and the admin UI agree among themselves
    use: ../vendure/purchase.journey.yaml
    with: { admin: "${inputs.admin}" }

  - id: posting
    erp: { posting: { reference: "${purchase.code}" } }
    eventually: 20s
    expect:
      count: 1
      balanced: true
      currency: USD
      lines:
        $length: 3
        $contains:
          - { account: "4000", side: credit }
          - { account: "2200", side: credit }
          - { account: "1200", side: debit }

agree:
  booked:
    as: money
    values: ["${purchase.total}", "${posting.debit}"]
