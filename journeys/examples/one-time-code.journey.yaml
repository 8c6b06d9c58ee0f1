journey: Sign in with a one-time code
intent: The code that is mailed signs the customer in, and works only once
tags: [example]

systems:
  mail:
    url: ${env.SHOP_URL}/mail
    auth: { bearer: "${secrets.MAIL_TOKEN}" }
defaults: { system: shop }

steps:
  - id: ask
    web:
      - goto: /login
      - fill: { label: Email, value: "${run.ref}@example.test" }     # an inbox of this run's own
      - click: { role: button, name: Send me a code }
      - see: Check your inbox

  - id: inbox
    system: mail
    api: { get: /messages, query: { to: "${run.ref}@example.test" } }
    eventually: 5s
    expect: { body: { messages: [{ subject: Your sign-in code }] } }

  - id: enter                     # the page is still open where `ask` left it
    web:
      - fill: { label: One-time code, value: "${extract(inbox.body.messages[0].text, 'code is ([0-9]{6})')}" }
      - click: { role: button, name: Continue }
      - see: Signed in as ${run.ref}@example.test

  - id: again
    actor: latecomer
    api:
      post: /api/login/code
      json:
        email: ${run.ref}@example.test
        code: ${extract(inbox.body.messages[0].text, 'code is ([0-9]{6})')}
    expect: { status: 401 }

  - id: stillOut
    actor: latecomer
    web:
      - goto: /checkout
      - waitFor: { url: /login }

finally:
  - id: logout
    api: { post: /api/logout }
