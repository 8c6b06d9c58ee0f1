journey: Payment by wallet
intent: The provider's webhook and the returning browser both complete the order, and it is charged once
tags: [example]

steps:
  - id: cart
    use: ./fill-cart.yaml

  - id: pay
    web:
      - goto: /checkout/wallet
      - click: Pay with wallet
      - see: Order confirmed

  - id: charge
    data:
      sql: select cents from charges where cart = :cart
      params: { cart: "${cart.id}" }
    expect: { count: 1 }
