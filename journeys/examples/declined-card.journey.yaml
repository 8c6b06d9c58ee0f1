journey: A declined card
intent: The customer is told of the decline, keeps the cart, and is never charged
tags: [example]

steps:
  - id: cart
    use: ./fill-cart.yaml

  - id: pay
    web:
      - goto: /checkout
      - fill: { label: Card number, value: "4000 0000 0000 0002" }
      - click: { role: button, name: Pay now }
      - see: Your card was declined
    calls:                        # expected, so the 402 is neither a cause nor a finding
      POST /api/pay: { status: 402, times: 1 }

  - id: kept
    api: { get: "/api/carts/${cart.id}" }
    expect: { body: { count: 1, order: null } }

  - id: charges
    data:
      sql: select id from charges where cart = :cart
      params: { cart: "${cart.id}" }
    holds: 1s                     # a charge that comes late fails it too
    expect: { count: 0 }
