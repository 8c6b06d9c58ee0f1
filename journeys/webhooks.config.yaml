# The demo shop, with a proxy on the way from its payment provider's webhook to the shop:
#   node dist/shop.js --webhooks http://127.0.0.1:4180 > journeys/.env
systems:
  shop:
    url: ${env.?SHOP_URL.orValue('http://127.0.0.1:4170')}
  orders:
    database: sqlite:${env.?SHOP_DATABASE.orValue('./.throughline/shop.db')}
    footprint: true

proxies:
  provider:
    port: ${env.?WEBHOOK_PORT.orValue('4180')}
    to: ${env.?SHOP_URL.orValue('http://127.0.0.1:4170')}

secrets:
  SHOP_PASSWORD: [shop]
