journey: Vendure purchase
intent: A guest buys through the shop API, and the database and the admin UI show the same order

inputs: { admin: true }           # whether to look at the admin UI too

# Vendure answers a refusal with status 200 and another __typename, so each step says which it expects.
steps:
  - id: cart
    api:
      post: /shop-api
      graphql: "mutation AddItem { addItemToOrder(productVariantId: 1, quantity: 2) { __typename } }"
    expect: { body: { data: { addItemToOrder: { __typename: Order } } } }
    session:
      headers: { authorization: "Bearer ${result.headers['vendure-auth-token']}" }

  - id: details
    api:
      post: /shop-api
      graphql: |
        mutation Details($email: String!) {
          customer: setCustomerForOrder(input: { firstName: "Guest", lastName: "Buyer", emailAddress: $email }) { __typename }
          address: setOrderShippingAddress(input: { streetLine1: "1 Test Street", countryCode: "FR" }) { __typename }
          carrier: setOrderShippingMethod(shippingMethodId: [1]) { __typename }
          state: transitionOrderToState(state: "ArrangingPayment") { __typename }
        }
      variables: { email: "${run.ref}@example.test" }
    expect:
      body:
        data:
          customer: { __typename: Order }
          address: { __typename: Order }
          carrier: { __typename: Order }
          state: { __typename: Order }

  - id: pay
    api:
      post: /shop-api
      graphql: |
        mutation Pay {
          order: addPaymentToOrder(input: { method: "card", metadata: {} }) {
            ... on Order { id code state totalWithTax currencyCode }
            ... on ErrorResult { errorCode message }
          }
        }
    expect: { body: { data: { order: { state: PaymentSettled } } } }

  - id: stored
    data:
      sql: |
        select o.state, o.subTotalWithTax + o.shippingWithTax as total, p.amount as paid, o.currencyCode as currency
        from "order" o join payment p on p.orderId = o.id
        where o.code = :code
      params: { code: "${pay.body.data.order.code}" }
    expect: { count: 1, row: { state: PaymentSettled } }

  - id: admin
    if: inputs.admin
    actor: administrator
    web:
      - goto: /admin/login
      - fill: { id: login_username, value: superadmin }
      - fill: { id: login_password, value: "${secrets.VENDURE_PASSWORD}" }
      - click: { role: button, name: Log in }
      - see: { role: link, name: Orders }
      - goto: /admin/orders/${pay.body.data.order.id}
      - see: { text: "${pay.body.data.order.code}", nth: 0 }
      - read: { css: "tr.total .clr-align-middle", as: totals }     # with tax, then without

agree:
  total:
    as: money
    values:
      - ${minor(pay.body.data.order.totalWithTax, pay.body.data.order.currencyCode)}
      - ${minor(stored.row.total, stored.row.currency)}
      - ${minor(stored.row.paid, stored.row.currency)}
      - ${extract(admin.totals, '([$][0-9,.]+)')}

outputs:
  code: ${pay.body.data.order.code}
  total: ${minor(pay.body.data.order.totalWithTax, pay.body.data.order.currencyCode)}
