# Needs BALLAST_SECRET and BALLAST_DB_PASSWORD, in the environment or in .env: see docs/hosting.md.
name: ballast

services:
  ballast:
    build: .
    environment:
      BALLAST_SECRET: ${BALLAST_SECRET:?make one with openssl rand -hex 32}
      BALLAST_PUBLIC_URL: ${BALLAST_PUBLIC_URL:-http://localhost:8080}
      BALLAST_METRICS_ADDR: ":9090"
      DATABASE_URL: postgres://ballast@postgres/ballast?sslmode=disable
      # Outside the URL, a password needs no escaping.
      PGPASSWORD: ${BALLAST_DB_PASSWORD:?make one with openssl rand -hex 32}
      REDIS_URL: redis://redis:6379
      # These are passed on if they are set.
      BALLAST_RETIRED_SECRET:
      BALLAST_ARCHIVED_SECRET:
      BALLAST_SIGNING_KEY:
      BALLAST_TSA_URL:
      BALLAST_OFFLINE:
      BALLAST_TRUSTED_PROXIES:
      BALLAST_SMTP_URL:
      BALLAST_MAIL_FROM:
      BALLAST_ALERT_HOSTS:
      ANTHROPIC_API_KEY:
    ports:
      - 127.0.0.1:8080:8080
    volumes:
      - data:/data
    healthcheck:
      test: [CMD, ballast, health]
      interval: 10s
      timeout: 6s
      start_period: 1m
    depends_on:
      postgres:
        condition: service_healthy
      redis:
        condition: service_healthy
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 30s
    restart: unless-stopped

  postgres:
    image: postgres:18
    environment:
      POSTGRES_PASSWORD: ${BALLAST_DB_PASSWORD:?make one with openssl rand -hex 32}
    volumes:
      - postgres:/var/lib/postgresql
      - ./scripts/create-database.sql:/docker-entrypoint-initdb.d/ballast.sql:ro
    healthcheck:
      # By TCP, which is closed until the first start has made the database.
      test: [CMD, pg_isready, --host=127.0.0.1, --username=ballast]
      interval: 5s
      start_period: 1m
    shm_size: 256mb
    restart: unless-stopped

  redis:
    image: redis:8-alpine
    # Nothing in Redis needs to outlive it.
    command: [redis-server, --save, "", --appendonly, "no"]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

volumes:
  data:
  postgres:
