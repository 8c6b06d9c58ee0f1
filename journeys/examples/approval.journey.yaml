journey: A buyer and an approver
intent: An order on invoice reaches the books once someone other than the buyer has approved it
tags: [example]
defaults: { actor: buyer }

steps:
  - id: cart
    use: ./fill-cart.yaml
    with: { user: buyer, sku: desk }

  - id: request
    web:
      - goto: /checkout/invoice
      - click: { role: button, name: Request approval }
      - see: Sent for approval
      - read: { testId: order-number, as: number }

  - id: selfApproval
    api: { post: "/api/orders/${request.number}/approval" }
    expect: { status: 403 }

  - id: approve                   # another actor: another browser context, with none of the buyer's cookies
    actor: approver
    web:
      - goto: /approvals
      - fill: { label: User, value: approver }
      - fill: { label: Password, value: "${secrets.SHOP_PASSWORD}" }
      - click: { role: button, name: Sign in }
      - see: Signed in as approver
      - goto: /approvals
      - read: { testId: total, in: { testId: "${request.number}" }, as: total }
      - click: { role: button, name: Approve, in: { testId: "${request.number}" } }
      - see: { text: Approved, in: { testId: "${request.number}" } }

  - id: order
    api: { get: "/api/carts/${cart.id}/order" }
    expect: { body: { state: approved } }

  - id: posting
    data:
      sql: select debit from postings where reference = :order
      params: { order: "${request.number}" }
    eventually: 5s
    expect: { count: 1 }

agree:
  amount:
    as: money
    values: ["${cart.total}", "${approve.total}", "${order.body.total}", "${posting.row.debit}"]
