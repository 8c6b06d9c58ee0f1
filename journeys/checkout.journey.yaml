journey: Card checkout
intent: The customer is charged once, and the books agree with the screen
tags: [checkout]

steps:
  - id: login                     # each sign-in gets a cart of its own, so runs never meet
    api: { post: /api/login, json: { user: ada, password: "${secrets.SHOP_PASSWORD}" } }
    expect: { status: 200 }

  - id: cart                      # already signed in: the session came from `login`
    web:
      - goto: /products/lamp
      - click: { role: button, name: Add to cart }
      - see: 1 item

  - id: pay                       # same customer, same cart, now on the phone
    mobile:
      - goto: /checkout
      - read: { testId: total, as: total }
      - fill: { label: Card number, value: "4242 4242 4242 4242" }
      - tap: { role: button, name: Pay now }
      - see: Order confirmed

  # The reads below find things by the cart, not by what the phone showed, so they still run when `pay` fails.
  - id: order
    api: { get: "/api/carts/${login.body.cart}/order" }
    expect: { status: 200, body: { state: paid } }

  - id: charge
    data:
      sql: select cents, currency from charges where cart = :cart
      params: { cart: "${login.body.cart}" }
    expect: { count: 1 }

  - id: posting                   # the ledger posts a little later
    erp: { posting: { reference: "${order.body.number}" } }
    eventually: 5s
    expect: { count: 1, balanced: true }

agree:                            # one business fact, as each layer holds it
  amount:
    as: money
    values:
      - ${pay.total}
      - ${order.body.total}
      - ${minor(charge.row.cents, charge.row.currency)}
      - ${posting.debit}

finally:
  - id: logout
    api: { post: /api/logout }
