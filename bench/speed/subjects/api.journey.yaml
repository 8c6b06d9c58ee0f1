# Respect holds every answer to the OpenAPI document, so this does too.
journey: API checkout
systems:
  shop: { url: "${env.SHOP_URL}", openapi: ./openapi.yaml }
steps:
  - id: login
    api: { post: /api/login, json: { user: ada, password: "${secrets.SHOP_PASSWORD}" } }
    expect: { status: 200 }
  - id: add
    api: { put: "/api/carts/${login.body.cart}/items/lamp", json: { quantity: 1 } }
    expect: { status: 200 }
  - id: pay
    api: { post: /api/pay, json: { cart: "${login.body.cart}", card: "4242 4242 4242 4242" } }
    expect: { status: 201 }
  - id: order
    api: { get: "/api/carts/${login.body.cart}/order" }
    expect: { status: 200, body: { state: paid, total: "${add.body.total}" } }
