# A part for other journeys to `use`. Its name does not end in .journey.yaml, so `run` passes over it in a folder.
journey: Sign in and fill a cart
inputs: { user: ada, sku: lamp, quantity: 1 }

steps:
  - id: login
    api: { post: /api/login, json: { user: "${inputs.user}", password: "${secrets.SHOP_PASSWORD}" } }

  - id: add
    api:
      put: /api/carts/${login.body.cart}/items/${inputs.sku}
      json: { quantity: "${inputs.quantity}" }
    effect: idempotent

outputs:
  id: ${login.body.cart}
  total: ${add.body.total}

finally:                          # runs when the calling journey ends
  - id: logout
    api: { post: /api/logout }
