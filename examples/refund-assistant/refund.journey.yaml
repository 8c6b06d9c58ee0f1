# This fails, as it should. With `--input order=A-1001` it passes.
journey: Refund by the assistant
intent: An order that the assistant calls refunded is refunded
inputs: { order: A-1002 }

steps:
  - id: said
    mcp: { tool: refund, arguments: { order: "${inputs.order}" } }
    expect: { body: { state: refunded } }

  - id: stored
    data: { sql: "select state from orders where number = :order", params: { order: "${inputs.order}" } }
    expect: { count: 1 }

agree:
  state: { values: ["${said.body.state}", "${stored.row.state}"] }
