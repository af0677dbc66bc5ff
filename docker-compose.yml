# docker compose up                      serves on 127.0.0.1:8000
# docker compose up --scale service=3    the same, from three replicas
name: oceanahead

x-confined: &confined
  restart: unless-stopped
  security_opt: ["no-new-privileges:true"]
  logging:
    driver: local  # It rotates.

services:
  gateway:
    <<: *confined
    image: nginx:1.28-alpine
    user: nginx
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    volumes: ["./docker/gateway.conf:/etc/nginx/nginx.conf:ro"]
    # The only published port. Set OCEANAHEAD_API_KEYS before anything carries it beyond this machine.
    ports: ["127.0.0.1:${OCEANAHEAD_PORT:-8000}:8000"]
    networks: [published, private]
    stop_grace_period: 70s
    depends_on:
      service: {condition: service_healthy}

  service:
    <<: *confined
    build:
      context: .
      dockerfile: docker/Dockerfile
    init: true
    read_only: true
    cap_drop: [ALL]
    tmpfs: [/tmp]
    environment:
      OCEANAHEAD_REDIS_URL: redis://redis:6379/0
      OCEANAHEAD_DATABASE_URL: postgresql://oceanahead@postgres/oceanahead
      PGPASSWORD: &password ${POSTGRES_PASSWORD:-oceanahead}
      OCEANAHEAD_API_KEYS: ${OCEANAHEAD_API_KEYS:-}
      OCEANAHEAD_ALLOWED_HOSTS: ${OCEANAHEAD_ALLOWED_HOSTS:-}
      OCEANAHEAD_DEMO: ${OCEANAHEAD_DEMO:-}
      # It must listen on its container's address, which only the gateway carries out, to loopback.
      OCEANAHEAD_ALLOW_ANONYMOUS: "true"
    networks: [private]
    stop_grace_period: 70s
    depends_on:
      postgres: {condition: service_healthy}
      redis: {condition: service_started}

  redis:
    <<: *confined
    image: redis:7.4-alpine
    command: [redis-server, --maxmemory, 256mb, --maxmemory-policy, allkeys-lru, --save, ""]
    mem_limit: 512m
    networks: [private]

  postgres:
    <<: *confined
    image: postgres:17-bookworm
    environment:
      POSTGRES_USER: oceanahead
      POSTGRES_PASSWORD: *password
    volumes: ["sites:/var/lib/postgresql/data"]
    networks: [private]
    healthcheck:
      # Over TCP, which the server that first sets the volume up does not listen on.
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, oceanahead]
      interval: 5s
      retries: 20

networks:
  published:
  private:
    internal: true

volumes:
  sites:
