# The demo shop. `throughline demo` starts it and sets these variables itself. To serve it alone:
#   node dist/shop.js > journeys/.env
systems:
  shop:
    url: ${env.SHOP_URL}
    openapi: ./shop/public/openapi.yaml
  orders:
    database: sqlite:${env.SHOP_DATABASE}

secrets:
  SHOP_PASSWORD: [shop]
