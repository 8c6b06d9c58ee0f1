journey: Redmine notification
intent: An issue's assignee gets one mail about it, whose link leads to the issue

systems:
  mail: { inbox: "smtp://127.0.0.1:${env.SMTP_PORT}" }

steps:
  - id: report
    actor: manager
    web:
      - goto: /projects/storefront/issues/new
      - fill: { label: Login, value: manager }
      - fill: { label: Password, value: "${secrets.REDMINE_PASSWORD}" }
      - click: { role: button, name: Login }
      - fill: { id: issue_subject, value: "Café déjà vu ${run.ref}" }
      - select: { id: issue_assigned_to_id, value: Team Developer }
      - click: { role: button, name: Create, exact: true }
      - see: created

  - id: notified
    message: { receive: { to: developer@example.test } }
    eventually: 30s
    holds: 500ms
    expect:
      count: 1
      message: { subject: { $contains: "Café déjà vu ${run.ref}" }, text: { $contains: Team Manager } }

  - id: follow
    actor: developer
    web:
      - goto: ${notified.message.links[0]}
      - fill: { label: Login, value: developer }
      - fill: { label: Password, value: "${secrets.REDMINE_PASSWORD}" }
      - click: { role: button, name: Login }
      - see: { role: heading, name: "Café déjà vu ${run.ref}" }
