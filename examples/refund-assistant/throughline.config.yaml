systems:
  assistant:
    mcp:
      command: node
      args: [./server.mjs, "${env.?ORDERS_DATABASE.orValue('./.throughline/orders.db')}"]
  orders:
    database: sqlite:${env.?ORDERS_DATABASE.orValue('./.throughline/orders.db')}
