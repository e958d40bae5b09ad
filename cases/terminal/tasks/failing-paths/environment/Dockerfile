FROM docker.io/library/debian:12-slim
WORKDIR /app
COPY logs logs
RUN gzip logs/access.log.1
