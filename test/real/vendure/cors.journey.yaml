journey: Vendure from another site
intent: Shows the security observer how the shop API answers an origin that it does not know

steps:
  - id: order
    api:
      post: /shop-api
      headers: { origin: "https://stranger.example" }
      graphql: "query Order { activeOrder { code } }"
    expect: { status: 200 }
