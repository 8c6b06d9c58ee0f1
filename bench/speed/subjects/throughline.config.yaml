systems:
  shop: { url: "${env.SHOP_URL}" }
  orders: { database: "sqlite:${env.SHOP_DATABASE}" }
  books: { erp: s4hana, url: "${env.SHOP_URL}", auth: { basic: { user: reader, password: "${secrets.ERP_PASSWORD}" } } }
