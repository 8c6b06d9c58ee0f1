journey: Checkout
steps:
  - id: login
    api: { post: /api/login, json: { user: ada, password: "${secrets.SHOP_PASSWORD}" } }
    expect: { status: 200 }
  - id: pay
    web:
      - goto: /products/lamp
      - click: { role: button, name: Add to cart }
      - see: 1 item
      - goto: /checkout
      - read: { testId: total, as: total }
      - fill: { label: Card number, value: "4242 4242 4242 4242" }
      - click: { role: button, name: Pay now }
      - see: Order confirmed
  - id: order
    api: { get: "/api/carts/${login.body.cart}/order" }
    expect: { status: 200, body: { state: paid } }
  - id: charge
    data: { sql: "select cents from charges where cart = :cart", params: { cart: "${login.body.cart}" } }
    expect: { count: 1 }
  - id: posting
    erp: { posting: { reference: "${order.body.number}" } }
    eventually: 5s
    expect: { count: 1, balanced: true }
agree:
  amount:
    as: money
    values: ["${pay.total}", "${order.body.total}", "${minor(charge.row.cents, 'EUR')}", "${posting.debit}"]
