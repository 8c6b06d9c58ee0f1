systems:
  vendure: { url: "${env.VENDURE_URL}", wait: 30s }      # the admin UI is a large Angular app
  orders: { database: "sqlite:${env.VENDURE_DATABASE}" }
  books:
    erp: tryton
    url: ${env.TRYTON_URL}/books
    auth: { basic: { user: admin, password: "${secrets.TRYTON_PASSWORD}" } }

environments:
  proxied:                        # Vendure sends its orders to the proxy's port
    inherit: [vendure, orders, books]
    proxies:
      connector: { port: "${env.PROXY_PORT}", to: "${env.CONNECTOR_URL}" }
