journey: Order to books, by RabbitMQ
intent: A purchase in Vendure is published once, and becomes one journal entry in Tryton

steps:
  - id: purchase
    use: ../vendure/purchase.journey.yaml
    with: { admin: false }

  - id: placed
    system: rabbitmq
    message: { receive: { topic: orders/order.placed, body: { code: "${purchase.code}" } } }
    eventually: 3s
    holds: 300ms
    expect: { count: 1 }

  - id: posting
    erp: { posting: { reference: "${purchase.code}" } }
    eventually: 10s
    expect: { count: 1, balanced: true }

agree:
  booked: { as: money, values: ["${purchase.total}", "${posting.debit}"] }
