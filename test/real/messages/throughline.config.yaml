systems:
  vendure: { url: "${env.VENDURE_URL}" }
  orders: { database: "sqlite:${env.VENDURE_DATABASE}" }
  books:
    erp: tryton
    url: ${env.TRYTON_URL}/books
    auth: { basic: { user: admin, password: "${secrets.TRYTON_PASSWORD}" } }
  rabbitmq: { queue: "${env.RABBITMQ_URL}", topics: [orders/order.*] }
  redis: { queue: "${env.REDIS_URL}", topics: [orders] }
