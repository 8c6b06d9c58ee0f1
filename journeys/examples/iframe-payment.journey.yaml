journey: Payment in an iframe
intent: The framed card form charges the total that the page around it shows
tags: [example]

inputs: { sku: lamp, quantity: 1 }
cases:                            # one run for each
  - { sku: mug, quantity: 3 }
  - { sku: desk, quantity: 1 }

steps:
  - id: cart
    use: ./fill-cart.yaml
    with: { sku: "${inputs.sku}", quantity: "${inputs.quantity}" }

  - id: pay
    web:
      - goto: /checkout/hosted
      - read: { testId: total, as: total }
      - fill: { label: Card number, in: { css: iframe }, value: "4242 4242 4242 4242" }
      - click: { role: button, name: Pay now, in: { css: iframe } }
      - see: Order confirmed
    calls:
      POST /api/pay: { status: 201, times: 1 }

  - id: charge
    data:
      sql: select cents, currency from charges where cart = :cart
      params: { cart: "${cart.id}" }
    expect: { count: 1 }

agree:
  amount:
    as: money
    values: ["${cart.total}", "${pay.total}", "${minor(charge.row.cents, charge.row.currency)}"]
