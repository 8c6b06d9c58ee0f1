arazzo: 1.0.1
info: { title: API checkout, version: "1" }
sourceDescriptions: [{ name: shop, type: openapi, url: ./openapi.yaml }]
workflows:
  - workflowId: checkout
    inputs: { type: object, properties: { password: { type: string, format: password } } }
    steps:
      - stepId: login
        operationPath: "{$sourceDescriptions.shop.url}#/paths/~1login/post"
        requestBody: { payload: { user: ada, password: $inputs.password } }
        successCriteria: [{ condition: $statusCode == 200 }]
        outputs: { cart: $response.body#/cart, cookie: $response.header.set-cookie }
      - stepId: add
        operationPath: "{$sourceDescriptions.shop.url}#/paths/~1carts~1{cart}~1items~1{sku}/put"
        parameters:
          - &cookie { in: header, name: cookie, value: $steps.login.outputs.cookie }
          - &cart { in: path, name: cart, value: $steps.login.outputs.cart }
          - { in: path, name: sku, value: lamp }
        requestBody: { payload: { quantity: 1 } }
        successCriteria: [{ condition: $statusCode == 200 }]
        outputs: { total: $response.body#/total }
      - stepId: pay
        operationPath: "{$sourceDescriptions.shop.url}#/paths/~1pay/post"
        parameters: [*cookie]
        requestBody: { payload: { cart: $steps.login.outputs.cart, card: "4242 4242 4242 4242" } }
        successCriteria: [{ condition: $statusCode == 201 }]
      - stepId: order
        operationPath: "{$sourceDescriptions.shop.url}#/paths/~1carts~1{cart}~1order/get"
        parameters: [*cookie, *cart]
        successCriteria:
          - condition: $statusCode == 200
          - condition: $response.body#/state == 'paid'
          - condition: $response.body#/total == $steps.add.outputs.total
