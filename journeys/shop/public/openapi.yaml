openapi: 3.1.0
info: { title: Demo Shop, version: "1" }
servers: [{ url: /api }]
security: [{ session: [] }]

paths:
  /login:
    post:
      summary: Sign in with a password, and get a new cart
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [user, password]
              properties: { user: { type: string }, password: { type: string } }
      responses:
        "200": { $ref: "#/components/responses/Session" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /codes:
    post:
      summary: Mail a one-time code
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [email], properties: { email: { type: string, format: email } } }
      responses:
        "204": { description: The mail is on its way }
        4XX: { $ref: "#/components/responses/Refusal" }
  /login/code:
    post:
      summary: Sign in with a one-time code, and get a new cart
      security: []
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [email, code]
              properties: { email: { type: string, format: email }, code: { type: string } }
      responses:
        "200": { $ref: "#/components/responses/Session" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /logout:
    post:
      summary: End the session
      responses:
        "204": { description: Signed out }
  /products:
    get:
      summary: List the products
      security: []
      responses:
        "200":
          description: The products
          content:
            application/json:
              schema:
                type: array
                items:
                  type: object
                  required: [sku, name, price, currency]
                  properties:
                    sku: { type: string }
                    name: { type: string }
                    price: { $ref: "#/components/schemas/Amount" }
                    currency: { type: string }
  /carts/{cart}:
    parameters: [{ $ref: "#/components/parameters/Cart" }]
    get:
      summary: Read a cart
      responses:
        "200": { $ref: "#/components/responses/Cart" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /carts/{cart}/items/{sku}:
    parameters:
      - { $ref: "#/components/parameters/Cart" }
      - { name: sku, in: path, required: true, schema: { type: string } }
    put:
      summary: Set how many of a product the cart holds
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [quantity]
              properties: { quantity: { type: integer, minimum: 0, maximum: 99 } }
      responses:
        "200": { $ref: "#/components/responses/Cart" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /carts/{cart}/order:
    parameters: [{ $ref: "#/components/parameters/Cart" }]
    get:
      summary: Read the order that a cart became
      responses:
        "200": { $ref: "#/components/responses/Order" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /pay:
    post:
      summary: Pay for a cart by card. 4000 0000 0000 0002 is declined with 402.
      parameters:
        - name: Idempotency-Key
          in: header
          description: A payment repeated with the same key is charged once. Without a key, each request is charged.
          schema: { type: string }
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [cart, card]
              properties: { cart: { type: string }, card: { type: string } }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        4XX: { $ref: "#/components/responses/Refusal" }
        5XX: { $ref: "#/components/responses/Refusal" }
  /payments:
    post:
      summary: Pay for a cart by wallet. The provider's webhook follows.
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [cart], properties: { cart: { type: string } } }
      responses:
        "201":
          description: The cart's one payment
          content:
            application/json:
              schema: { type: object, required: [payment], properties: { payment: { type: string } } }
        4XX: { $ref: "#/components/responses/Refusal" }
  /payments/{payment}/return:
    parameters: [{ name: payment, in: path, required: true, schema: { type: string } }]
    post:
      summary: Complete a payment's order, as the browser does that comes back from the provider
      responses:
        "200": { $ref: "#/components/responses/Order" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /webhooks/payment:
    post:
      summary: Complete a payment's order, as the provider does
      security: [{ provider: [] }]
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [payment], properties: { payment: { type: string } } }
      responses:
        "204": { description: The order is complete }
        4XX: { description: The token is wrong or the payment unknown }
  /orders:
    post:
      summary: Order a cart on invoice, subject to approval
      requestBody:
        required: true
        content:
          application/json:
            schema: { type: object, required: [cart], properties: { cart: { type: string } } }
      responses:
        "201": { $ref: "#/components/responses/Order" }
        4XX: { $ref: "#/components/responses/Refusal" }
  /orders/{number}/approval:
    parameters: [{ name: number, in: path, required: true, schema: { type: string } }]
    post:
      summary: Approve an order. Only the user `approver` may.
      responses:
        "200": { $ref: "#/components/responses/Order" }
        4XX: { $ref: "#/components/responses/Refusal" }

components:
  securitySchemes:
    session: { type: apiKey, in: cookie, name: session }
    provider: { type: http, scheme: bearer }
  parameters:
    Cart: { name: cart, in: path, required: true, schema: { type: string } }
  schemas:
    Amount: { type: string, pattern: '^\d+\.\d\d$' }
  responses:
    Session:
      description: Signed in; the session is in a cookie
      content:
        application/json:
          schema:
            type: object
            required: [user, cart]
            properties: { user: { type: string }, cart: { type: string } }
    Cart:
      description: The cart
      content:
        application/json:
          schema:
            type: object
            required: [id, items, count, total, currency, order]
            properties:
              id: { type: string }
              items:
                type: array
                items:
                  type: object
                  required: [sku, quantity]
                  properties: { sku: { type: string }, quantity: { type: integer } }
              count: { type: integer }
              total: { $ref: "#/components/schemas/Amount" }
              currency: { type: string }
              order: { type: [string, "null"], description: The number of the order that it became }
    Order:
      description: The order
      content:
        application/json:
          schema:
            type: object
            required: [number, cart, state, total, currency, placedAt]
            properties:
              number: { type: string, maxLength: 16 }
              cart: { type: string }
              state: { enum: [paid, awaiting-approval, approved] }
              total: { $ref: "#/components/schemas/Amount" }
              currency: { type: string }
              placedAt: { type: string, format: date-time }
    Refusal:
      description: Why the request was not carried out
      content:
        application/json:
          schema: { type: object, required: [error], properties: { error: { type: string } } }
