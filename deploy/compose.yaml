# A hub on PostgreSQL, with its agents in containers of their own.
# Set THROUGHLINE_TOKEN, THROUGHLINE_KEY, POSTGRES_PASSWORD (letters and digits) and PROJECT (the folder with your config), then:
#   docker compose -f deploy/compose.yaml up
services:
  postgres:
    image: postgres:17
    environment:
      POSTGRES_DB: throughline
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?}
    volumes: [store:/var/lib/postgresql/data]
    healthcheck:
      test: [CMD, pg_isready, -U, postgres, -h, 127.0.0.1]
      interval: 2s
      retries: 30

  hub:
    build: &build { context: .., dockerfile: deploy/Dockerfile }
    command: [serve, --host, 0.0.0.0, --no-agents]
    environment:
      THROUGHLINE_STORE: postgres://postgres:${POSTGRES_PASSWORD:?}@postgres/throughline
      THROUGHLINE_KEY: ${THROUGHLINE_KEY:?}
      THROUGHLINE_TOKEN: ${THROUGHLINE_TOKEN:?}
    volumes: ["${PROJECT:?}:/project"]
    ports: ["127.0.0.1:7411:7411"]
    depends_on: { postgres: { condition: service_healthy } }
    stop_grace_period: 20s
    restart: unless-stopped

  agents:
    build: *build
    command: [agent, api, web, mobile, data, erp, security, performance, --hub, "http://hub:7411"]
    environment:
      # Better: a token with only these agents' scopes.
      THROUGHLINE_TOKEN: ${AGENT_TOKEN:-${THROUGHLINE_TOKEN:?}}
    volumes: ["${PROJECT:?}:/project:ro"]
    deploy: { replicas: 2 }
    stop_grace_period: 20s
    restart: unless-stopped

volumes:
  store:
